"""Loading and running a plugin author's code."""
