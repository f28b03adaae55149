"""Runs automations as Home Assistant would, as far as the blueprints need, with their templates through Jinja2.

The first line of stdin is {automations, rest_command}. Each further line is a trigger, and is answered with one line:
the actions that it led to. Calls of a rest_command are really made.
"""

import ast
import http.client
import json
import sys
from urllib.parse import urlsplit

from jinja2 import StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

jinja = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
jinja.filters["to_json"] = json.dumps
setup = json.loads(sys.stdin.readline())


def render(value, names):
    """Like Home Assistant, trims a template's result and reads it as a Python literal where it is one."""
    if isinstance(value, dict):
        return {key: render(item, names) for key, item in value.items()}
    if not isinstance(value, str) or "{{" not in value:
        return value
    text = jinja.from_string(value).render(names).strip()
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def call_back(name, data):
    command = setup["rest_command"][name]
    url = urlsplit(command["url"])
    body = jinja.from_string(command["payload"]).render(data)
    connection = http.client.HTTPConnection(url.netloc, timeout=10)
    connection.request(command.get("method", "get").upper(), url.path, body, {"content-type": command["content_type"]})
    response = connection.getresponse()
    return {"status": response.status, "content": response.read().decode()}


def run_action(step, names, calls):
    call = {key: render(step.get(key), names) for key in ("action", "target", "data")}
    calls.append(call)
    domain, name = call["action"].split(".")
    if domain != "rest_command":
        return
    try:
        call["response"] = names[step.get("response_variable", "_")] = call_back(name, call["data"])
    except OSError:
        if not step.get("continue_on_error"):
            raise


def run(steps, names, calls):
    for step in steps:
        if "choose" in step:
            chosen = (option["sequence"] for option in step["choose"] if render(option["conditions"], names) is True)
            run(next(chosen, step.get("default", [])), names, calls)
        elif "condition" in step:
            if render(step["value_template"], names) is not True:
                return
        elif "variables" in step:
            names.update(render(step["variables"], names))
        elif "event" in step:
            fire({"event_type": step["event"]}, {"event": {"data": render(step["event_data"], names)}}, calls)
        else:
            run_action(step, names, calls)


def fire(match, details, calls):
    for automation in setup["automations"]:
        for trigger in automation["triggers"]:
            if match.items() <= trigger.items():
                names = {**automation["variables"], "trigger": {"id": trigger.get("id"), **details}}
                run(automation["actions"], names, calls)


for line in sys.stdin:
    made = []
    try:
        fire(*json.loads(line), made)
    except Exception as error:
        made.append({"action": "error", "data": repr(error)})
    print(json.dumps(made), flush=True)
