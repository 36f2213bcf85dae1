"""Text on its way to a reader: redacted, valid, rendered, and cut or paged to fit."""
