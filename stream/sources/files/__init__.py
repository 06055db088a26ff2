"""Opening users' files, and splitting them into records."""
