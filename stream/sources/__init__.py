"""Readers that turn files into posts."""
