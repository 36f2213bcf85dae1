"""Machinery that several groups of tools share. It knows no tool by name."""
