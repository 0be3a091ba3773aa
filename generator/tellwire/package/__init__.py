"""`tellwire package`: the folder that an author publishes, which runs without Tellwire."""
