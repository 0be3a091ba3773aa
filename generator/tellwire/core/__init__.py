"""The notice runtime that every adapter, server and command shares. Private."""
