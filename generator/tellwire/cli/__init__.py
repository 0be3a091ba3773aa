"""The command line. It parses and prints, and decides nothing."""
