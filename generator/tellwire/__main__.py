"""The `tellwire` command."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    # Hooks come in this way on every tool call, so it must not pay for typer.
    if arguments[:1] == ["run-bundle"]:
        from tellwire.core.boot import from_path

        sys.exit(from_path(arguments[1:]))

    from tellwire.cli.app import run

    sys.exit(run(arguments))


if __name__ == "__main__":
    main()
