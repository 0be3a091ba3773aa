"""A bundle's adapter."""

from tellwire.tables.bundle import Bundle


def files(bundle: Bundle) -> dict[str, str]:
    return {}
