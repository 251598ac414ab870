"""Names for the array types that cross module borders."""

from typing import Any

from numpy.typing import NDArray

# OpenCV's stubs do not track dtypes, so these names inform the reader and not the type checker.
Array = NDArray[Any]
Linear = Array  # Height x width x 3, float32, linear RGB; 1 is the camera's full scale.
Mask = Array  # Height x width, bool.
Size = tuple[int, int]  # Width, height.
