"""From what a platform says to our own messages: choosing posts, placing them, and repeats."""
