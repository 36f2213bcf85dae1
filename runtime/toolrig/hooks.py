"""A released import path, which generated packs use."""

from toolrig.catalog.hooks import Check, ChecksHook, CommandHook, EventHook, Hooks, McpHook, RoutesHook, StartupHook

__all__ = ["Check", "ChecksHook", "CommandHook", "EventHook", "Hooks", "McpHook", "RoutesHook", "StartupHook"]
