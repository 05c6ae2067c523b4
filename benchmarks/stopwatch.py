"""Run a command, then add its exit code, seconds and peak bytes as a last line of standard error.

Linux counts a parent's memory in its child's peak, so the parent has to be this small.
"""

import os
import sys
import time

start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds = time.perf_counter() - start
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(f"\n{os.waitstatus_to_exitcode(status)} {seconds} {peak}", file=sys.stderr)
