"""A worker: Faust agents that drive the pipeline's two halves over Kafka."""
