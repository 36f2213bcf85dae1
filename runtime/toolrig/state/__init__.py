"""What a server keeps in its state folder: the database and the audit log."""
