"""The settings of a job that a person may edit without teaching it again."""

from typing import Annotated, Self

from pydantic import Field, StrictBool, model_validator

from edge.colour.difference import Formula
from edge.inspection.geometry import Box
from edge.settings import Settings

DEFAULT_TOLERANCE = 2.0
WARNING_SHARE = 0.75  # Of a limit, where the flags for "near its limit" start.
# Of the tolerance. A zone has fewer pixels than its region and more of the shading's error.
ZONE_FACTOR = 1.25
DEFAULT_SPOT_LIMIT = 4.5  # dE00: above what edges leave, and below the 8 of a plain fault.
SPOT_FACTOR = 1.5  # Of a tolerance so wide that the spot limit would otherwise override it.

Limit = Annotated[float, Field(gt=0, le=50, strict=True)]


class RegionLimit(Settings):
    name: str = Field(min_length=1, max_length=80, pattern=r"^[^\x00-\x1f\x7f]*$")
    tolerance: Limit | None = None
    picture: StrictBool = False  # A tone of a picture among flat colours: see `Result.pictures`.


class Limits(Settings):
    formula: Formula = "de2000"
    tolerance: Limit = DEFAULT_TOLERANCE
    warning: Limit | None = None
    spot_limit: Limit = DEFAULT_SPOT_LIMIT
    # Degrees. At about this distance from a known light, the residue alone reaches the tolerance.
    max_light_shift: float = Field(default=20.0, gt=0, le=45, strict=True)
    check_background: StrictBool = True
    ignore: tuple[Box, ...] = Field(default=(), max_length=100)
    region: tuple[RegionLimit, ...] = ()

    @model_validator(mode="after")
    def _warning_comes_first(self) -> Self:
        if self.warning is not None and self.warning >= self.tolerance:
            raise ValueError(f"warning ({self.warning}) must be below tolerance ({self.tolerance})")
        if self.region and all(region.picture for region in self.region):
            raise ValueError("at least one region must not be a picture")
        return self

    def spot_limit_for(self, tolerance: float) -> float:
        return max(self.spot_limit, SPOT_FACTOR * tolerance)

    @property
    def warning_share(self) -> float:
        return WARNING_SHARE if self.warning is None else self.warning / self.tolerance

    @property
    def region_tolerances(self) -> list[float]:
        return [region.tolerance or self.tolerance for region in self.region]
