"""Logical Sessions: the durable record of a task, and of the calls made for it."""
