"""The core's MCP server over HTTP, on the official SDK, with its tokens and its client. Private."""
