"""Get notices to the right AI coding agent. Every hook imports this module: keep it empty."""

__version__ = "0.1.0"
