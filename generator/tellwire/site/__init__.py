"""Publishing a project: its documentation site and its GitHub workflows."""
