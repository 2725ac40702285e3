"""Learn the categories that users think in from a search click log."""
