"""What the project needs for its own tests and benchmarks. None of it is installed."""
