"""Asking whether something has been checked: of the library, the verdicts and the live claims."""
