"""The monitor in one process, fed from archives."""
