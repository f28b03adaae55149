blueprint:
  name: notify hub speech
  description: Speaks the hub's messages. It needs the "notify hub" automation, which receives them.
  domain: automation
  homeassistant:
    min_version: 2024.10.0
  input:
    speakers:
      name: Speakers
      description: The hub can reach no other.
      selector:
        entity:
          multiple: true
          filter:
            domain: [media_player, assist_satellite]
    engine:
      name: Text-to-speech engine
      description: For media players. A voice satellite speaks with the voice and language of its own pipeline.
      default: ""
      selector:
        entity:
          filter:
            domain: tts

mode: queued
max: 20

variables:
  speakers: !input speakers
  engine: !input engine

triggers:
  - trigger: event
    event_type: notify_hub_speak

actions:
  - condition: template
    value_template: "{{ trigger.event.data.speak.speaker in speakers }}"
  - variables:
      speak: "{{ trigger.event.data.speak }}"
      # The request only picks from your list.
      speaker: "{{ speakers | select('eq', trigger.event.data.speak.speaker) | first }}"
  # The data is one template, so that a message such as "42" stays text.
  - choose:
      - conditions: "{{ speaker.startswith('assist_satellite.') }}"
        sequence:
          - action: assist_satellite.announce
            target:
              entity_id: "{{ speaker }}"
            data: "{{ {'message': speak.message} }}"
    default:
      - action: tts.speak
        target:
          entity_id: "{{ engine }}"
        data: "{{ {'media_player_entity_id': speaker, 'message': speak.message, 'language': speak.language} }}"
  - condition: template
    value_template: "{{ 'callback' in speak }}"
  - action: rest_command.notify_hub_callback
    data:
      body: "{{ {'action': speak.callback} }}"
