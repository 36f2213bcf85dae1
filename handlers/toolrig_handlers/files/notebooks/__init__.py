"""Jupyter notebooks: their view, and notebook_edit."""
