"""The workspace, and which paths in it tools may reach."""
