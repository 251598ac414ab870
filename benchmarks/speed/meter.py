"""Runs a command, and prints its processor seconds and its most resident megabytes.

This is a small process of its own, because a child's peak memory starts at its parent's.
"""

import resource
import subprocess
import sys

status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
sys.exit(status)
