"""Talking to Elasticsearch and OpenSearch, through the core API that both have."""
