"""Get notices to the right AI coding agent. Every hook imports this module: keep it light."""

import sys

from tellwire._released import OldPaths
from tellwire.core import VERSION as __version__

__all__ = ["__version__"]

sys.meta_path.append(OldPaths())
