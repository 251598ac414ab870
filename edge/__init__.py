"""All that runs on the box."""

import os
from typing import TYPE_CHECKING

# onnxruntime reads this once, on import, and otherwise writes a device id and reports usage.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from edge.jobs.inspector import Inspector
else:

    def __getattr__(name: str) -> object:
        """Imported on first use, because not every command needs numpy and onnxruntime."""
        if name != "Inspector":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from edge.jobs.inspector import Inspector

        return Inspector


__all__ = ["Inspector"]
