"""Scoring the pages that a user names."""
