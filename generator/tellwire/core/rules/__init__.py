"""Pure functions: matching, collapsing, repeats, the block and redaction. Time is passed in."""
