#!/usr/bin/python3
"""Usage: patient.py [threads|processes COUNT]. As patient.c, in Python."""
import os
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor


def work(_):
    open(f"ready.{os.getpid()}", "w").close()
    while not os.path.exists("stop"):
        sum(range(1000000))


if len(sys.argv) == 1:
    work(0)
else:
    count = int(sys.argv[2])
    with (ThreadPoolExecutor if sys.argv[1] == "threads" else ProcessPoolExecutor)(count) as pool:
        list(pool.map(work, range(count)))
