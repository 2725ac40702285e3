"""The web console: pages rendered on the server, with one style sheet and one script of its own."""
