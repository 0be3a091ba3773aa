"""Bundles start Python without site-packages, for speed. An author's code may need them."""

import sys

_is_enabled = not sys.flags.no_site


def enable() -> None:
    global _is_enabled
    if not _is_enabled:
        import site

        site.main()
        _is_enabled = True
