"""One machine's part in copying a file or a tree to another.

A `manifest` lists the entries, and the files' contents follow it as one stream of bytes. Each machine's `service` runs
the `sender` or the `receiver`, and the controller moves the stream between them with the `pump`.
"""
