"""`tellwire watch`: the changes in a ledger, as a screen or as lines of JSON."""
