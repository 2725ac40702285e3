"""Keeps the store current: the ingest loop and what it derives."""
