"""A running desk, fed by a pipeline in its own process or by Kafka."""
