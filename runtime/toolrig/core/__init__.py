"""A call, the runtime that it runs in, and the pipeline that it passes through."""
