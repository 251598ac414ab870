"""Fixing a GenICam camera's format, exposure, gain, white balance and trigger."""

from functools import partial

from edge.cameras.aravis import Link
from edge.cameras.camera import CameraError
from edge.cameras.read_back import Control
from edge.cameras.settings import CameraSettings

# Cameras round to their own steps, such as a row's time or a tenth of a decibel.
ROUNDING_SHARE = 0.02
ROW_TIME_US = 20
GAIN_STEP_DB = 0.2

_AUTOMATICS = ("ExposureAuto", "GainAuto", "BalanceWhiteAuto")


def set_up(link: Link, settings: CameraSettings, trigger_source: str | None) -> list[Control]:
    """Write the settings, and say what to read back. With no trigger source, it runs free."""
    controls = []

    def fix(kind: str, feature: str, value: str | int | None) -> None:
        if value is not None:
            link.call(f"set_{kind}", feature, value)
            controls.append(Control(feature, value, partial(link.call, f"get_{kind}", feature)))

    def fix_number(name: str, value: float, play: float) -> None:
        # Aravis knows what each maker calls these.
        link.call(f"set_{name}", value)
        controls.append(Control(name, value, partial(link.call, f"get_{name}"), play))

    fix("string", "PixelFormat", settings.pixel_format or link.call("get_string", "PixelFormat"))
    fix("integer", "Width", settings.width)
    fix("integer", "Height", settings.height)
    fix("string", "AcquisitionMode", "Continuous")
    for feature in filter(link.has, _AUTOMATICS):
        fix("string", feature, "Off")
    exposure = settings.exposure_us or 0
    fix_number("exposure_time", exposure, max(ROUNDING_SHARE * exposure, ROW_TIME_US))
    fix_number("gain", settings.gain or 0, GAIN_STEP_DB)
    controls += _fix_balance(link, settings)
    if trigger_source:
        link.call("set_trigger", trigger_source)
        fix("string", "TriggerSource", trigger_source)
        fix("string", "TriggerMode", "On")
    else:
        fix_number("frame_rate", settings.frame_rate, ROUNDING_SHARE * settings.frame_rate)
    return controls


def _fix_balance(link: Link, settings: CameraSettings) -> list[Control]:
    feature = next(filter(link.has, ("BalanceRatio", "BalanceRatioAbs")), None)
    if feature is None:
        if settings.balance_ratios:
            raise CameraError(f"camera {settings.device}: it takes no balance_ratios; remove them")
        return []

    def read(channel: str) -> float:
        link.call("set_string", "BalanceRatioSelector", channel)
        return float(link.call("get_float", feature))

    controls = []
    ratios = settings.balance_ratios or (1, 1, 1)
    for channel, ratio in zip(("Red", "Green", "Blue"), ratios, strict=True):
        # Some cameras hold green at 1, and have no setting for it.
        if channel == "Green" and ratio == 1 and not link.offers("BalanceRatioSelector", channel):
            continue
        link.call("set_string", "BalanceRatioSelector", channel)
        link.call("set_float", feature, ratio)
        name = f"the balance ratio of {channel.lower()}"
        controls.append(Control(name, ratio, partial(read, channel), ROUNDING_SHARE * ratio))
    return controls
