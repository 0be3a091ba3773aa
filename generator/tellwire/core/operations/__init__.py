"""What can be done to a ledger. Hooks, MCP and commands call these, and open no transaction."""
