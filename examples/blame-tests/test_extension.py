from pathlib import Path

from tellwire.testing import Host

PROJECT = Path(__file__).parent
TEST = "from calc import add\n\ndef test_add():\n    assert add(2, 2) == 4\n"


def write_project(workspace, operator):
    (workspace / "calc.py").write_text(f"def add(a, b):\n    return a {operator} b\n")
    (workspace / "test_calc.py").write_text(TEST)


def test_a_failure_reaches_the_editor_and_not_a_reader():
    with Host("claude", project=PROJECT) as host:
        root = host.agent()
        editor, reader = root.subagent(), root.subagent()
        write_project(host.workspace, "-")
        editor.edit_file("calc.py")
        reader.read_file("calc.py")

        assert root.call("run_tests").structured == {"passed": 0, "failed": 1}

        told = editor.run_command("ls").notices
        assert 'error ACTIONABLE "tests fail in test_calc.py" test="test_add"' in told
        assert "assert 0 == 4" in told
        assert reader.run_command("ls").notices == root.notices == ""
        assert host.faults == []


def test_a_failure_is_withdrawn_once_the_tests_pass():
    with Host("codex", project=PROJECT) as host:
        editor, runner = host.agent(), host.agent()
        write_project(host.workspace, "-")
        editor.edit_file("calc.py")
        runner.call("run_tests")
        assert host.command("list", "--all")["pending"][0]["audience"] == [
            f"conversation={editor.id}"
        ]

        write_project(host.workspace, "+")
        assert runner.call("run_tests").structured == {"passed": 1, "failed": 0}

        assert editor.run_command("ls").notices == ""
        assert [row["state"] for row in host.command("list", "--all")["settled"]] == ["withdrawn"]
