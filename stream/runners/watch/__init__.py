"""Following a live feed, in one process or into Kafka."""
