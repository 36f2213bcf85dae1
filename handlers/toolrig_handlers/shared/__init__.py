"""What several groups of the core pack share, and no other server would need. It is not a group."""
