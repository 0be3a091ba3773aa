"""The README's quick start, run as written, from a built wheel to a real host's model."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support.real_hosts import built_in_project

from tellwire.probe.trial.host import RealHost

CHECKOUT = Path(__file__).parents[2]


def quick_start():
    fences = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "README.md").read_text(), re.DOTALL)
    return next(fence for fence in fences if "tellwire install" in fence).splitlines()


def test_the_manual_gives_the_commands_that_are_tested():
    page = (CHECKOUT / "docs/first-notice.md").read_text(encoding="utf-8").splitlines()
    assert [command for command in quick_start() if command not in page] == []


@pytest.mark.packaging
@pytest.mark.real_host
def test_five_commands_get_a_notice_from_a_wheel_to_a_model(machine, tmp_path):
    commands = quick_start()
    assert len(commands) <= 5 and not re.search("[;&|]", "".join(commands))
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run([*build, CHECKOUT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    box, table = machine.box, built_in_project().table("claude")
    host = RealHost(box, table.probe, table.version)

    # pip needs the network and this machine's settings, so its commands run outside the sandbox.
    last = next(index for index, command in enumerate(commands) if "pip install" in command)
    setup = re.sub("pip install .*", f"pip install {wheel}", "\n".join(commands[: last + 1]))
    outside = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    outside["PATH"] = f"{Path(sys.executable).parent}:{outside['PATH']}"
    script = setup.replace("~", shlex.quote(str(box.home)))
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=outside, check=True)
    for command in commands[last + 1 :]:
        box.run(["sh", "-c", command], host.env)

    told = max(request.text.count('"the build broke" job=') for request in host.transcript.requests)
    assert told == 1
    assert (machine.state / "runtime").read_text().startswith(str(box.home))
