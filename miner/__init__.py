"""Clicks → concepts: log layouts, text and languages, patterns, alignment, CRF, filter."""
