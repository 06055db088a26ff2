"""A trained model: its bundle on disk and the graphs inside it."""
