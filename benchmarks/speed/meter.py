"""`meter.py COMMAND ...` runs it, and prints a last line: its CPU seconds, seconds and peak bytes.

A process inherits its parent's peak of memory, so the parent must be as small as this one.
"""

import os
import sys
import time

_BYTES_A_UNIT = 1 if sys.platform == "darwin" else 1024

started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds = time.perf_counter() - started
print(f"\n{usage.ru_utime + usage.ru_stime} {seconds} {usage.ru_maxrss * _BYTES_A_UNIT}", end="")
sys.exit(os.waitstatus_to_exitcode(status))
