"""The engine: posts in, assessments and alerts out."""
