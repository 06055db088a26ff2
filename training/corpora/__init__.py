"""Labelled conversations, read from public corpora."""
