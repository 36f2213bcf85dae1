"""What the permission stages are built from: the command allowlist and the text of an approval."""
