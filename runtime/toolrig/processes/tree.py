"""A released import path. The keeper of a job that began before an upgrade imports it when its server dies."""

from toolrig.engines.processes.tree import Tree

__all__ = ["Tree"]
