"""Holds a released import path. The engine is in `toolrig.engines.processes`."""
