"""Starts 200 connections at once, kills every fourth, and prints how many died of that."""
import signal
import subprocess
import sys
import threading

program, host = sys.argv[1:]
children, timers = [], []
for number in range(200):
    child = subprocess.Popen(
        [program, host, f"touch file-{number:03}"],
        stdin=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    children.append(child)
    if number % 4 == 0:
        # From at once to two seconds, so that each stage of a connection is hit.
        timers.append(threading.Timer(2 * (number / 200) ** 3, child.kill))
        timers[-1].start()
for timer in timers:
    timer.join()
print("killed:", [child.wait() for child in children].count(-signal.SIGKILL))
