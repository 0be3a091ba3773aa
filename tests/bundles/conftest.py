from support.command_line import tellwire  # noqa: F401
