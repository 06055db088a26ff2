"""What each platform writes, saved or live, and what it means."""
