"""What is particular to each language: its segmenter, tags, word lists and seed patterns."""
