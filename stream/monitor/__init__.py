"""The monitor: posts in, assessments out, and signals for triage."""
