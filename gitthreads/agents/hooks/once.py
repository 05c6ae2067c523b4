"""Answering an event once, however many of an agent's files call the hook for it."""

import os
import time
from zlib import adler32, crc32

from gitthreads.git.repository import Repository
from gitthreads.system.files import make_folder, open_without_blocking

_BYTES_READ = 8192  # the last 200 events
_BYTES_KEPT = 1 << 18


def is_first(repository: Repository, event: object, seconds: float) -> bool:
    """False if another process was given the same event in the last `seconds`.

    Each appends a line and reads back, so that hooks which start together agree, with no lock.
    """
    data, now = ascii(event).encode(), time.time()
    key = f"{crc32(data):08x}{adler32(data):08x} ".encode()
    own = key + f"{now:.6f} {os.getpid()}".encode()
    try:
        make_folder(repository.shared_state_dir)
        location = f"{repository.shared_state_dir}/answered"
        with open(location, "a+b", buffering=0, opener=open_without_blocking) as file:
            file.write(own + b"\n")
            end = file.tell()
            file.seek(max(0, end - _BYTES_READ))
            lines = file.read(min(end, _BYTES_READ)).splitlines()
            earlier = [line for line in lines if line.startswith(key) and line != own]
            if earlier:
                return abs(now - float(earlier[-1].split()[1])) > seconds
            if end > _BYTES_KEPT:
                file.truncate(0)
                file.write(own + b"\n")
    except (OSError, ValueError, IndexError):  # twice is better than never
        pass
    return True
