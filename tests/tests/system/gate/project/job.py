"""Runs the shell code of a job."""
import subprocess
import sys

sys.exit(subprocess.call(["sh", "jobs/" + sys.argv[1]]))
