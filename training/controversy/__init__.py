"""Training and evaluating controversy models."""
