"""Real hosts, run in a sandbox against a scripted model."""
