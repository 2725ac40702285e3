"""Discovers a domain's knowledge in a corpus: its words, their relations, its themes and topics."""
