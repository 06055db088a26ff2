"""What a monitor in this process writes to files and to the terminal."""
