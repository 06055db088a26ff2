"""What the network sees of a post."""
