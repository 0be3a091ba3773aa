from support.command_line import tellwire

__all__ = ["tellwire"]

collect_ignore = ["a26e489"]
