blueprint:
  name: notify hub
  description: Shows the hub's notifications on your phones, and sends your taps back. Make one automation for all phones.
  domain: automation
  homeassistant:
    # Earlier versions run a notification's text as a template.
    min_version: 2024.10.0
  input:
    webhook_id:
      name: Webhook id
      description: The last part of the URL that you give the hub. It is a password, so make it long and random.
      selector:
        text: {}
    phones:
      name: Phones
      description: The notify action of each phone, as in notify.mobile_app_pixel. The hub can reach no other.
      default: []
      selector:
        text:
          multiple: true
    local_only:
      name: Only from the local network
      description: Turn this off if the hub calls over Tailscale or the internet.
      default: true
      selector:
        boolean: {}

# In order, so that "clear" never overtakes "show".
mode: queued
max: 200

variables:
  phones: !input phones

triggers:
  - trigger: webhook
    id: hub
    webhook_id: !input webhook_id
    allowed_methods: [POST]
    local_only: !input local_only
  - trigger: event
    id: tap
    event_type: mobile_app_notification_action
  - trigger: event
    id: shown
    event_type: mobile_app_notification_received

actions:
  - choose:
      - conditions: >-
          {{ trigger.id == 'hub' and 'notify' in trigger.json and phones | length > 0
             and trigger.json.get('phone', phones[0]) in phones
             and not trigger.json.notify.message.startswith(('command_', 'kiosk_', 'request_location')) }}
        sequence:
          # The request only picks from your list.
          - action: "{{ phones | select('eq', trigger.json.get('phone', phones[0])) | first }}"
            data: "{{ trigger.json.notify }}"
          - condition: template
            value_template: "{{ 'callback' in trigger.json }}"
          - action: rest_command.notify_hub_callback
            data:
              body: "{{ {'action': trigger.json.callback} }}"

      # An announcement blocks while it plays, so the speech blueprint takes it from here.
      - conditions: "{{ trigger.id == 'hub' and 'speak' in trigger.json }}"
        sequence:
          - event: notify_hub_speak
            event_data:
              speak: "{{ trigger.json.speak }}"

      # The event also holds the phone's own secrets, so only these two values are passed on.
      - conditions: "{{ trigger.id == 'tap' and (trigger.event.data.get('action') or '').startswith('HUB_') }}"
        sequence:
          - action: rest_command.notify_hub_callback
            continue_on_error: true
            response_variable: reply
            data:
              body: >-
                {{ {'action': trigger.event.data.action, 'reply_text': trigger.event.data.get('reply_text')} }}
          - condition: template
            value_template: "{{ reply is not defined or reply.status != 200 }}"
          - action: persistent_notification.create
            data:
              notification_id: notify_hub_tap
              title: Your tap did not count
              message: The question had closed, or the hub could not be reached. Open the notify app to see which.

      - conditions: "{{ trigger.id == 'shown' and (trigger.event.data.get('tag') or '').startswith('HUB_') }}"
        sequence:
          - action: rest_command.notify_hub_callback
            data:
              body: "{{ {'action': trigger.event.data.tag} }}"
