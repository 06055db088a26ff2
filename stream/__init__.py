"""What moves: feeds, the monitor, and the two ways to drive it."""
