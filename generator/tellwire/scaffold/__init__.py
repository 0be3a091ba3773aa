"""Starting a plugin project. Private."""
