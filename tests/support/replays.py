"""A host's captured calls of a shim, made again in Node."""

import json
import subprocess
from pathlib import Path

RECORDER = """
import json

@plugin.on("prompt", "after-tool", "tool-failed")
def record(event):
    seen = [event.kind, event.action, event.command or event.paths or event.prompt]
    with open("events", "a") as file:
        print(json.dumps([*seen, event.caller.is_root, event.output]), file=file)
"""


def replay(script, folder, calls, *arguments):
    """What the script printed. The captures' workspace becomes the current folder."""
    lines = [json.dumps({"case": case, "message": message}) for case, message in calls]
    file = folder / "calls.jsonl"
    file.write_text("\n".join(lines).replace("/example/ws", str(Path.cwd())))
    argv = ["node", Path(__file__).parents[1] / "hosts" / script, folder / "index.js", file]
    done = subprocess.run([*argv, *arguments], stdout=subprocess.PIPE, check=True, timeout=120)
    return [json.loads(line) for line in done.stdout.splitlines()]


def recorded():
    """What RECORDER was given: the kind, the action, its object, whether by a root, the output."""
    return [json.loads(line) for line in Path("events").read_text().splitlines()]
