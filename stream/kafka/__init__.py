"""Kafka: topics, clients, the formats of the state topics, and a broker for trials."""
