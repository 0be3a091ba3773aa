"""A bundle's adapter.py: its table's identity paths and response shapes, as Python."""

from collections.abc import Mapping

from tellwire.core.rules.json_paths import nested
from tellwire.emit import launcher
from tellwire.emit.native import WAKE_STATUS
from tellwire.emit.plugin_call import plugin_call
from tellwire.emit.templating import render
from tellwire.project.bundle import Bundle
from tellwire.tables.model import EventSpec, Hooks, Output

Code = dict[str, str]
"""Names, each with the Python expression that it is given."""

_CALLER_ARGUMENTS = {
    "session": "session",
    "conversation": "conversation",
    "root": "root",
    "workspace": "directory",
}
_TEXT_FIELDS = {"tool", "call-id", "transcript"}
_FIELD_CODE = {
    "tool": "text({})",
    "tool-input": "value({})",
    "call-id": "text({})",
    "prompt": 'str(value({}) or "")',
    "continued": "bool(value({}))",
    "failed": "bool(value({}))",
    "transcript": "text({})",
    "folders": "value({})",
}


class _Name(str):
    """A variable among literals."""

    def __repr__(self) -> str:
        return str(self)


def files(bundle: Bundle) -> dict[str, str]:
    if bundle.table.hooks and bundle.events:
        adapter = _adapter(bundle, bundle.table.hooks)
    else:
        table_file = bundle.table.file_name
        adapter = render("adapter/no_hooks.py.j2", host=bundle.host, table_file=table_file)
    return {"adapter.py": adapter, "launch.sh": launcher.script(bundle)}


def _adapter(bundle: Bundle, hooks: Hooks) -> str:
    axes = [
        axis
        for axis in (*_CALLER_ARGUMENTS, "parent")
        if axis in hooks.identity or any(axis in event.identity for event in bundle.events)
    ]
    variables = {axis: _reading(hooks.identity, axis) for axis in axes}
    overrides = {
        event.name: changed for event in bundle.events if (changed := _overrides(event, variables))
    }
    observation = _observation(hooks, axes)
    conditions = [(event.name, each) for event in bundle.events for each in event.when]
    if conditions:
        observation["meaning"] = "meaning(event, payload)"
    # A module that only adds tools is the server's business, and would slow every hook.
    has_extension = bool(bundle.extension and (bundle.handled or bundle.extension.authorizes))
    shapes: Code = {}
    events = {event.name: _event(event, shapes) for event in bundle.events}
    return render(
        "adapter/adapter.py.j2",
        host=bundle.host,
        table_file=bundle.table.file_name,
        imports=_imports(bundle, hooks),
        plugin=plugin_call(bundle, with_extension=has_extension, posts=has_extension),
        has_extension=has_extension,
        foreign_keys=hooks.foreign_keys,
        variables=variables,
        overrides=overrides,
        conditions=conditions,
        caller={"host": "HOST.name"} | {_CALLER_ARGUMENTS[a]: a for a in axes if a != "parent"},
        observation=observation,
        shapes=shapes,
        events=events,
        description=_description(bundle, hooks),
    )


def _imports(bundle: Bundle, hooks: Hooks) -> list[str]:
    used_if = {
        "Cap": any(event.context and event.context.cap for event in bundle.events),
        "Headless": hooks.headless,
        "Meaning": any(event.when for event in bundle.events),
        "Retention": bundle.settings.retention,
        "WakeMethod": bundle.wake,
        "value": not hooks.fields.keys() <= _TEXT_FIELDS
        or any(event.when for event in bundle.events),
    }
    always = ["Adapter", "Caller", "HookEvent", "HookInput", "Plugin", "run_hook", "text"]
    return sorted(always + [name for name, is_used in used_if.items() if is_used])


def _reading(identity: Mapping[str, tuple[str, ...]], axis: str) -> str:
    return f"text({_arguments(identity[axis])})" if axis in identity else "None"


def _arguments(paths: tuple[str, ...]) -> str:
    return ", ".join(["payload", *map(ascii, paths)])


def _overrides(event: EventSpec, variables: Code) -> Code:
    readings = {axis: _reading(event.identity, axis) for axis in variables}
    return {axis: code for axis, code in readings.items() if code != variables[axis]}


def _observation(hooks: Hooks, axes: list[str]) -> Code:
    code = {"caller": "caller"}
    if "parent" in axes:
        code["parent"] = "parent"
    if "parent" in hooks.identity:
        code["is_root"] = "parent is None"
    for field, form in _FIELD_CODE.items():
        if field in hooks.fields:
            code[field.replace("-", "_")] = form.format(_arguments(hooks.fields[field]))
    return code


def _event(event: EventSpec, shapes: Code) -> Code:
    """`shapes` gathers one function per distinct response, as its code and its name."""
    code = {"kind": ascii(event.kind)}
    outputs = {
        "context": event.context,
        "continuation": event.continuation,
        "toast": event.toast,
        "allow": event.allow,
    }
    for role, output in outputs.items():
        if output:
            taken = sum(name.startswith(role) for name in shapes.values())
            name = f"{role}_{taken + 1}" if taken else role
            code[role] = shapes.setdefault(_shape(event, output), name)
        if output and output.cap and role == "context":
            code["cap"] = f"Cap({output.cap.size}, {output.cap.unit!a})"
    if event.toast and event.toast.own_line:
        code["toast_on_own_line"] = "True"
    if event.otherwise is not None:
        code["otherwise"] = ascii(event.otherwise)
    return code


def _shape(event: EventSpec, output: Output) -> str:
    constants = {
        path: _Name("event") if value == event.name else value
        for path, value in output.constants.items()
    }
    return ascii(nested({**constants, output.field: _Name("message")}))


def _description(bundle: Bundle, hooks: Hooks) -> Code:
    ceilings = {name: c for name, c in bundle.ceilings.items() if not name.startswith("mcp-")}
    code = {
        "name": ascii(bundle.host),
        "plugin": "PLUGIN",
        "ceilings": ascii(ceilings),
        "events": "EVENTS",
        "observe": "observe",
    }
    optional = {
        "own_tool_prefix": "mcp-inbox" in bundle.ceilings and bundle.own_tool_prefix,
        "joins_calls": launcher.join_mechanism(bundle) is not None,
        "subagent_tools": hooks.subagent_tools,
        "shares_process": hooks.shares_process,
        "shell_variable": hooks.shell_variable,
        "handled": tuple(sorted(bundle.handled)),
    }
    code |= {name: ascii(value) for name, value in optional.items() if value}
    if signs := hooks.headless:
        given = {"arguments": tuple(signs.get("arguments", ())), "unless": signs.get("unless")}
        code["headless"] = f"Headless({', '.join(f'{k}={v!a}' for k, v in given.items() if v)})"
    if wake := bundle.wake:
        ways = {
            "command": f"command={wake.command!a}",
            "socket": f"socket={wake.socket!a}",
            "exit-code": f"status={WAKE_STATUS}",
        }
        code["wake"] = f"WakeMethod({ways[wake.mechanism]})"
    return code
