"""A bundle's JavaScript shim."""

from tellwire.tables.bundle import Bundle


def files(bundle: Bundle) -> dict[str, str]:
    return {}
