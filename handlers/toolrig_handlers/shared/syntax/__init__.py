"""Source code as its grammar sees it, through ast-grep. No language server is needed."""
