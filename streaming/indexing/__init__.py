"""Keeping the tags in the user's search index current."""
