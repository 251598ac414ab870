"""The station file."""

from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StrictInt, field_validator, model_validator

from edge.settings import Settings, read_settings
from firmware_bridge.handshake import Deadlines
from firmware_bridge.port import Line, Parity
from firmware_bridge.registers import MAX_VALUE

BAUD_RATES = (1200, 2400, 4800, 9600, 19200, 38400, 57600, 115200, 230400, 460800, 921600)
MAX_UNIT = 247  # Modbus reserves the higher addresses, and 0 for broadcasts.
MAX_DELAY_MS = 600_000  # Ten minutes: more than any line needs, so more is a slip.
MIN_REPLY_DELAY_MS = 50  # The pause that ends a request is 32 ms at 1200 baud.


def _check_path(value: object) -> object:
    if not isinstance(value, str) or not value or "\0" in value:
        raise ValueError("it should be a path, in quotes")
    return value


Location = Annotated[Path, BeforeValidator(_check_path)]
JobNumber = Annotated[StrictInt, Field(ge=1, le=MAX_VALUE)]
Delay = Annotated[StrictInt, Field(ge=1, le=MAX_DELAY_MS)]


class CameraSettings(Settings):
    source: Literal["folder"]
    path: Location

    @field_validator("source", mode="before")
    @classmethod
    def _refuse_other_sources(cls, source: object) -> object:
        if source in ("video", "v4l2", "genicam"):
            raise ValueError('this version reads only the source "folder"')
        return source


class PlcSettings(Settings):
    port: Location
    baud: StrictInt = 19200
    parity: Parity = "even"
    stop_bits: Annotated[StrictInt, Field(ge=1, le=2)] = 1
    unit: Annotated[StrictInt, Field(ge=1, le=MAX_UNIT)] = 1
    trigger: Literal["plc"] = "plc"
    # These suit a bench, where a part waits under the camera. A line sets its own.
    max_exposure_delay_ms: Delay = 500
    max_result_delay_ms: Delay = 2000
    max_reply_delay_ms: Annotated[Delay, Field(ge=MIN_REPLY_DELAY_MS)] = 200

    @field_validator("baud")
    @classmethod
    def _check_baud(cls, baud: int) -> int:
        if baud in BAUD_RATES:
            return baud
        rates = [str(rate) for rate in BAUD_RATES]
        if guesses := get_close_matches(str(baud), rates, n=1):
            raise ValueError(f"did you mean {guesses[0]}?")
        raise ValueError(f"it should be one of {', '.join(rates)}")

    @field_validator("trigger", mode="before")
    @classmethod
    def _refuse_other_triggers(cls, trigger: object) -> object:
        if trigger in ("camera", "free"):
            raise ValueError('this version has only the trigger "plc"')
        return trigger

    @model_validator(mode="after")
    def _check_delays(self) -> Self:
        if self.max_exposure_delay_ms > self.max_result_delay_ms:
            raise ValueError(
                f"max_exposure_delay_ms ({self.max_exposure_delay_ms}) should not be more than "
                f"max_result_delay_ms ({self.max_result_delay_ms})"
            )
        return self

    @property
    def line(self) -> Line:
        return Line(str(self.port), self.baud, self.parity, self.stop_bits, self.unit)

    @property
    def deadlines(self) -> Deadlines:
        return Deadlines(self.max_exposure_delay_ms / 1000, self.max_result_delay_ms / 1000)


class Station(Settings):
    data_dir: Location
    job: JobNumber
    camera: CameraSettings
    plc: PlcSettings

    @model_validator(mode="before")
    @classmethod
    def _refuse_page(cls, values: object) -> object:
        if isinstance(values, dict) and "web" in values:
            raise ValueError("this version has no operator page; remove the [web] table")
        return values

    def job_folder(self, job: int) -> Path:
        return self.data_dir / "jobs" / str(job)


def read_station(path: Path) -> Station:
    """The settings, with relative paths started at the file's folder."""
    station = read_settings(path, Station)
    # Links stay as they are: a port's link may point at another device after a replug.
    folder = path.absolute().parent
    return station.model_copy(
        update={
            "data_dir": folder / station.data_dir,
            "camera": station.camera.model_copy(update={"path": folder / station.camera.path}),
            "plc": station.plc.model_copy(update={"port": folder / station.plc.port}),
        }
    )
