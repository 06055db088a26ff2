"""Keeping the library of fact-checks, and asking it."""
