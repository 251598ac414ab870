"""All that runs on the box."""

import os

# onnxruntime reads this once, on import, and otherwise writes a device id and reports usage.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from edge.jobs.inspector import Inspector

__all__ = ["Inspector"]
