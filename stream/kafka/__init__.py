"""The monitor on Kafka: topics, the worker, and a broker for trials."""
