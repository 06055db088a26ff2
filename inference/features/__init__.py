"""Turning a post into the network's input features."""
