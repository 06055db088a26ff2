"""Settings, in one small group for each part."""
