from toolrig_handlers.checkpoints.tool import checkpoint

__all__ = ["checkpoint"]
