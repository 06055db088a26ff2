"""Playing archives through the pipeline, or onto Kafka."""
