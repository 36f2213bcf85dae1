"""Task state that outlives a conversation, a connection and a server. Each part is a `Service`."""
