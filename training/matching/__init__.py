"""Fitting and scoring the matcher of fact-checks."""
