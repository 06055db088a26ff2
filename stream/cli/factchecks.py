"""The `factchecks` and `match` commands."""

import typer


def add_commands(app: typer.Typer) -> None:
    """Add both to the command line."""
