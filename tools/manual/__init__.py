"""Reads the manual's examples and links, so that tests can run and check them."""
