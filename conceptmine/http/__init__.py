"""The HTTP service: the API for applications, and what it shares with the console."""
