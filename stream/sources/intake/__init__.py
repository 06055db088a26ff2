"""Turning platforms' items into messages: filtering, threading and dropping repeats."""
