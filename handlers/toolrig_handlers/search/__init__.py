from toolrig_handlers.search.grep import file_grep
from toolrig_handlers.search.listing import file_glob, file_list, file_tree
from toolrig_handlers.search.outline import file_outline
from toolrig_handlers.search.scan import secret_scan

__all__ = ["file_glob", "file_grep", "file_list", "file_outline", "file_tree", "secret_scan"]
