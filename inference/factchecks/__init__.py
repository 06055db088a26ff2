"""Fact-checks, and finding those whose claim a text repeats."""
