"""What a process reports: metrics, health, logs and terminal output."""
