"""MCP on top of the runtime. Only this package and `toolrig.http` import the SDK at start."""
