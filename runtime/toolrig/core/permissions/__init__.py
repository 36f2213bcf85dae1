"""What the permission stages are built from: the command allowlist, previews, the text of an approval, and grants."""
