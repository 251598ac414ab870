"""A station file with its job, for the service and for the commands that need one."""

from pathlib import Path

from benchmarks.line.rig import write_station_file
from edge.jobs.folder import save_job
from edge.jobs.job import Job


def write_station(folder: Path, job: Job, port: str) -> Path:
    """Its camera plays the folder `frames`."""
    save_job(job, folder / "data/jobs/1")
    return write_station_file(folder, port)
