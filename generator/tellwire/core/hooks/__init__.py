"""The two processes that a host starts for an event: the hook, and the waiter."""
