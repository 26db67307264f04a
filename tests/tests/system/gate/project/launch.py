import subprocess

for call in open("calls/python"):
    subprocess.call(call.split(), stdin=subprocess.DEVNULL)
