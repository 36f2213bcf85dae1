"""Specs and handlers from what exists already: an MCP server's tool list, or an OpenAPI document."""
