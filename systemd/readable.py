"""Prints the station file and each job that this version can open, and why not for the others.

The installer compares the lists of two versions: with a bad job, the service still becomes ready.
"""

import sys
from pathlib import Path

from edge import Inspector
from edge.errors import InkwatchError
from edge.service.station import read_station


def list_readable(config: Path) -> None:
    try:
        station = read_station(config)
    except InkwatchError as error:
        print(error, file=sys.stderr)
        return
    print(config)
    for folder in sorted(station.data_dir.glob("jobs/*")):
        try:
            Inspector.open(folder)
        except InkwatchError as error:
            print(error, file=sys.stderr)
        else:
            print(folder)


if __name__ == "__main__":
    list_readable(Path(sys.argv[1]))
