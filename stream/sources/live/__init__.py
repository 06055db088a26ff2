"""A client for each live feed."""
