"""The `rumourwatch` command: flags in, exit status out."""
