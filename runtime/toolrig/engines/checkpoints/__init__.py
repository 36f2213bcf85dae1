"""The history of the workspace: what each path held before and after each change, whoever made it.

`service.py` is the way in. Putting paths back is a change like any other, so it is in `engines/files/restoring.py`.
"""
