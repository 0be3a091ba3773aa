"""Model APIs, each a module named as tables name it. See `tellwire.probe.wire.Wire`."""
