from pathlib import Path

import pytest

from edge.errors import InkwatchError
from edge.service.station import CameraSettings, PlcSettings, Station, read_station

ROOT = Path(__file__).resolve().parents[3]
EXAMPLE = ROOT / "systemd" / "station.toml"


def test_the_example_shows_the_defaults_and_its_paths_start_at_the_file():
    station = read_station(EXAMPLE)
    assert station.job_folder(3) == EXAMPLE.parent / "data" / "jobs" / "3"
    assert station.camera.path == EXAMPLE.parent / "frames"
    assert station.plc.model_dump() == PlcSettings(port=str(station.plc.port)).model_dump()
    assert station.plc.port.parent == Path("/dev/serial/by-id")


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "station.md").read_text(encoding="utf-8")
    keys = [key for key in Station.model_fields if key not in ("camera", "plc")]
    keys += [f"camera.{key}" for key in CameraSettings.model_fields]
    keys += [f"plc.{key}" for key in PlcSettings.model_fields]
    assert [key for key in keys if f"| `{key}` |" not in page] == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("baud = 19200", "baud = 1920", "plc.baud is 1920; did you mean 19200?"),
        ("baud = 19200", "baud = -7", "plc.baud is -7; it should be one of 1200"),
        ("baud = 19200", "buad = 19200", "plc.buad is not a setting; did you mean baud?"),
        ("unit = 1", "unit = 0", "plc.unit is 0"),
        ("unit = 1", "unit = 248", "plc.unit is 248"),
        ("job = 1", "job = true", "job is True"),
        ("job = 1", "job = 32768", "job is 32768"),
        ("job = 1", "", "job is missing"),
        ('= "even"', '= "E"', "plc.parity is 'E'"),
        ('= "frames"', '= ""', "camera.path is ''; it should be a path"),
        ('= "data"', '= "a\\u0000"', "it should be a path"),
        ('= "folder"', '= "v4l2"', 'this version reads only the source "folder"'),
        ('= "plc"', '= "free"', 'this version has only the trigger "plc"'),
        ("[plc]", "[web]\n[plc]", "remove the [web] table"),
        ("= 2000", "= 100", "should not be more than max_result_delay_ms (100)"),
    ],
)
def test_a_wrong_setting_gets_one_line_that_names_it(tmp_path, old, new, message):
    path = tmp_path / "station.toml"
    path.write_text(EXAMPLE.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(InkwatchError) as caught:
        read_station(path)
    assert str(caught.value).startswith(f"{path}: ")
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)
