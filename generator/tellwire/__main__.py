"""The `tellwire` command."""

import gc
import io
import os
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if sys.platform == "win32":
        from tellwire.project.windows import REFUSAL

        print(f"error: {REFUSAL}", file=sys.stderr)
        # To a host, a hook's 2 means that the tool call is denied.
        sys.exit(1 if arguments[:1] == ["run-bundle"] else 2)

    # Hooks come in this way on every tool call, so it must not pay for typer.
    if arguments[:1] == ["run-bundle"]:
        from tellwire.bundle import start

        _release_environment()
        sys.exit(start(arguments[1:]))

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Collecting among freshly imported modules, then again at exit, is a sixth of a short command.
    gc.set_threshold(50_000)
    from tellwire.cli.app import run

    code = run(arguments)
    gc.freeze()
    sys.exit(code)


def _release_environment() -> None:
    """Give back what launch.sh kept from this interpreter, for the programs that a handler runs."""
    held = os.environ.pop("TELLWIRE_HELD_PYTHONPATH", None)
    if held is not None:
        os.environ["PYTHONPATH"] = held
        os.environ.pop("PYTHONSAFEPATH", None)


if __name__ == "__main__":
    main()
