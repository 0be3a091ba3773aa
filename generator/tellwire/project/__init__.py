"""Finding a project, and reading its settings, its tables and its extension."""
