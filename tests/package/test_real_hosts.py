"""A stranger installs two published plugins, by the commands in their READMEs."""

import json

import pytest
from support.packages import commit, git, package, readme_commands, serve_git, write_plugin
from support.real_hosts import built_in_project

from tellwire.probe.fake_model.script import HostTool, Say, Shell
from tellwire.probe.sandbox.box import Sandbox
from tellwire.probe.trial.host import RealHost

pytestmark = pytest.mark.real_host

HOSTS = ("claude", "codex", "copilot", "gemini", "opencode", "qwen")
PLUGINS = ("alpha", "beta")


class Stranger:
    """A machine with a host, git, basic tools and Python 3.9, beside a git server."""

    def __init__(self, box, name, python):
        self.box = box
        self.table = built_in_project().table(name)
        (box.bin / "tellwire").unlink()
        (box.bin / "python3").symlink_to(python)
        (box.home / ".gitconfig").write_text("[core]\nautocrlf = true\n")
        self.served = box.root / "served"
        self.url = serve_git(box, self.served)
        # Of the table's way to load a bundle, only the consent to its hooks is wanted.
        load = self.table.probe.get("load", {})
        consent = {key: load[key] for key in ("headless-args", "answers") if key in load}
        recipe = {**self.table.probe, "load": consent}
        self.host = RealHost(box, recipe, self.table.version, plugin="alpha", server="alpha")
        self.host.load(box.root)
        if name == "claude":
            allowed = {"permissions": {"allow": ["mcp__plugin_beta_beta"]}}
            (box.home / ".claude").mkdir(exist_ok=True)
            (box.home / ".claude/settings.json").write_text(json.dumps(allowed))

    def publish(self, plugin, words, *options):
        """Put the package on a branch, in a repository whose default branch is something else."""
        out = self.served / f"{plugin}.git"
        first = not out.exists()
        if first:
            out.mkdir(parents=True)
            git(out, "init", "--initial-branch=main")
            git(out, "commit", "--allow-empty", "--message=The source")
            git(out, "branch", "package")
        git(out, "switch", "package")
        project = write_plugin(self.box.root / plugin, plugin, words)
        done = package(
            project, "--out", out, f"--url={self.url}/{plugin}", "--branch=package", *options
        )
        assert done.returncode == 0, done.stderr
        commit(out)
        commands = readme_commands(out, self.table.title)
        git(out, "switch", "main")
        self.type(commands[0 if first else 1])

    def type(self, commands):
        for line in commands.splitlines():
            done = self.box.run(["sh", "-c", f"printf 'y\\n' | {line}"], self.host.env, check=False)
            print(line, done.stdout, done.stderr)
            assert done.returncode == 0


@pytest.mark.parametrize("name", HOSTS)
def test_two_plugins_install_from_git_work_update_and_miss_python(name, python39):
    with Sandbox() as box:
        stranger = Stranger(box, name, python39)
        host = stranger.host
        stranger.publish("alpha", "first words")
        stranger.publish("beta", "other words", "--host", name)
        calls = [HostTool(f"{plugin}_greet", {"who": "a b"}, plugin=plugin) for plugin in PLUGINS]
        heard = host.run({"root": [Shell(), *calls, Shell()]})
        assert heard.count("alpha handler says first%20words")
        assert heard.count("beta handler says other%20words")
        assert heard.count("alpha greets a%20b on 3.9") and heard.count("beta greets a%20b on 3.9")
        assert not list(box.home.rglob("runtime/**/*.pyc"))
        assert not list(box.state.rglob("*.log"))

        # The same length and declared version, so nothing but the content has changed.
        stranger.publish("alpha", "later words")
        assert host.run({"root": [Shell(), Shell()]}).count("alpha handler says later%20words")

        (box.bin / "python3").unlink()
        host.run({"root": [Shell("touch worked")]})
        assert (box.workspace / "worked").exists()
        ui = host.open({"root": [Say()]})
        ui.wait(lambda: ui.shows("needs Python 3.9 or newer"), "say what to install")
