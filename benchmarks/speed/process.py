"""What a whole command costs, from its start to its end."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

METER = Path(__file__).with_name("meter.py")
SCRIPTS = Path(sys.executable).parent


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.cpu_s:.2f} s, {self.peak_mb:.0f} MB"


def cost_of(command: str, folder: Path) -> Cost:
    """Run in `folder`. A command that fails has not done the work, so that is an error."""
    script, *arguments = command.split()
    metered = [sys.executable, "-I", METER, SCRIPTS / script, *arguments]
    done = subprocess.run(metered, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} ended with {done.returncode}: {done.stderr[-2000:]}")
    return Cost(*map(float, done.stdout.split()))
