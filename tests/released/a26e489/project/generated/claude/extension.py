"""The old plugin. `tellwire generate` copies this one file into every bundle."""

from tellwire import notices, plugin


@plugin.tool(destructive=False, open_world=False)
def remind(text: str) -> str:
    """Leave yourself a reminder."""
    # With no audience, a notice is for the calling agent, and comes with this result.
    notices.post("reminder", {"text": text}, actionable=False)
    return "Noted."


@plugin.on("session-start")
def greet(event: plugin.Event) -> None:
    """Handlers run in the host's hooks. `plugin.EventKind` lists the events."""
    notices.post("the old plugin is loaded", {"host": event.caller.host}, actionable=False)


def authorize(phase: plugin.Phase, caller: plugin.Caller, notice: plugin.Notice) -> bool:
    """Asked at every step of a notice's way. Delete this to allow everything."""
    is_secret_over_http = notice.sensitivity == "secret" and caller.actor is not None
    return not (phase == "publish" and is_secret_over_http)
