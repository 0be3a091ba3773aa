"""MCP over the core: what a generated server.py is assembled from. Private."""
