"""Comparing the claims that sources make, and predicting a claim's verdict from others'."""
