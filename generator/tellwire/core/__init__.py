"""The notice runtime that every adapter, server and command shares. Private.

A hook is a new process on every tool call, so the modules that it loads leave out typing, pathlib
and dataclasses, and import anything else that is slow where they use it.
"""
