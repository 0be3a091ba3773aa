"""What both ends of an HTTP connection agree on, beyond MCP."""

PATH = "/mcp"

# Methods of our own: a script's post has more to it than the tool's, and must claim no notices.
POST = "tellwire/post"
WITHDRAW = "tellwire/withdraw"
