from support.command_line import tellwire

__all__ = ["tellwire"]
