"""What each command runs: sources, the pipeline, a store and sinks, joined."""
