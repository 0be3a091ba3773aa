"""Each module is one launch of a host, and settles the claims that it lists.

`CHANNELS` are wired for it, `claims(table)` is empty if there is nothing to try, and
`settle(trial)` returns a result for each claim.
"""
