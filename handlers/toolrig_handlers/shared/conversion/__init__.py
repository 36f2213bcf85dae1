"""Turning HTML and documents into Markdown. `service` runs in the server, and the rest in a child process."""
