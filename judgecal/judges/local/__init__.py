"""A real model with no key: `model: local:...` in a rubric. It needs the extra `local`."""

from judgecal.judges.local.server import LocalServer, serve

__all__ = ["LocalServer", "serve"]
