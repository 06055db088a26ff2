"""Matching conversations to fact-checks and to judged claims, off the hot path."""
