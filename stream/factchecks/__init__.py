"""The library of fact-checks: its file, its encoders, and searching it."""
