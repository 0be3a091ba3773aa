"""The things that the core talks about: callers, agents, stored notices and their vocabulary."""
