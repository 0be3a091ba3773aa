"""What both ends of a connection agree on. Light to import, since `post --server` uses it."""

from tellwire.core.model.units import MIB

DEFAULT_ADDRESS = "127.0.0.1"
DEFAULT_PORT = 8357
PATH = "/mcp"

# Methods of our own: a script's post has more to it than the tool's, and must claim no notices.
POST = "tellwire/post"
WITHDRAW = "tellwire/withdraw"

# Room for the largest notice: 5 MiB of pictures as base64, and its text.
MAX_REQUEST_BYTES = 8 * MIB
TOO_LARGE = f"the request is larger than the limit of {MAX_REQUEST_BYTES // MIB} MiB"
