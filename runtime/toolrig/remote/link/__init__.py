"""The connection between a controller and a worker: its handshake, its frames, and the messages that it carries."""
