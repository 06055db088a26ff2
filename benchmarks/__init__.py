"""Timings and studies. Each is a command: `python -m benchmarks.NAME --help`."""
