"""Feeding the ingest loop from Kafka, in a consumer group of any size."""
