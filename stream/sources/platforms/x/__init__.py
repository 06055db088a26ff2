"""X, and Twitter before it."""
