"""A bundle's server."""

from tellwire.tables.bundle import Bundle


def files(bundle: Bundle) -> dict[str, str]:
    return {}
