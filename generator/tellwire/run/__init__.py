"""`tellwire run`: a command runs as if bare, and agents hear when it fails."""
