"""Where the built-in tables and templates are: in the wheel, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
DATA = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent.parent
CAPABILITIES = DATA / "capabilities"
TEMPLATES = DATA / "templates"
