"""The MCP server: tools, resources and subscriptions, and the loop that serves them on stdio.

A host waits for the list of tools before its first turn, so what only a call needs is imported by
the first call.
"""
