# The address is the hub's, as Home Assistant reaches it. If you have a `rest_command:` already, add to it.
rest_command:
  notify_hub_callback:
    url: "http://127.0.0.1:8096/api/home-assistant/callback"
    method: post
    content_type: application/json
    payload: "{{ body | to_json }}"
