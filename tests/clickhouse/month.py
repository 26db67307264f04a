"""Prints the records of a made-up fleet in March 2026: month.py CALLS"""

import json
import random
import sys
import uuid
from collections import Counter
from datetime import datetime, timedelta, timezone
from typing import Any

START = datetime(2026, 3, 1, tzinfo=timezone.utc)
SERVERS = {
    "db": "prod-db1.example.com",
    "root@PROD-DB1.example.com:22": "prod-db1.example.com",
    "web1": "web1.example.com",
    "deploy@web2": "web2.example.com",
    "staging": "staging.example.com",
    "[2001:db8::1]:2222": "2001:db8::1",
}
COMMANDS = [
    "sudo systemctl restart app",
    "appctl status",
    "cd /srv/app && git pull --ff-only && docker compose up -d --build > /tmp/deploy.log 2>&1",
    "psql -c \"UPDATE orders SET state = 'held' WHERE total < 0\"",
    "rm -rf /var/cache/app",
]
# What sets a machine apart, by its number.
OBSERVES, FIRST_RELEASE, DELETES, NO_GATE, NO_UPDATES, REMOVED, NEW, SILENT, USER_NO_GATE = range(9)
MACHINES = 12
dice = random.Random(1)
numbers: Counter[tuple[int, str]] = Counter()


def uuid7(time: datetime, rest: int) -> str:
    return str(uuid.UUID(int=int(time.timestamp() * 1000) << 80 | 7 << 76 | 2 << 62 | rest))


def emit(machine: int, time: datetime, event: str, **fields: Any) -> str:
    user = "root" if event == "machine.checked" else f"dev{machine}"
    record = {
        "format": 1, "id": uuid7(time, dice.getrandbits(60)), "time": time.isoformat(),
        "event": event, "machine": f"laptop-{machine:02}", "user": user, "version": "0.1.0",
        "organization": "example", "policy_state": "valid",
        "policy_serial": 6 if machine == NO_UPDATES else 7, **fields,
    }
    numbers[machine, user] += 1
    number = numbers[machine, user]
    if machine == FIRST_RELEASE:
        record.pop("real_hosts", None)
        record.pop("protected", None)
    else:
        began, before = (START, 0) if machine == NEW else (START - timedelta(days=90), 500)
        record["spool"] = uuid7(began, machine * 2 + (user == "root"))
        record["sequence"] = before + number
    if machine == OBSERVES:
        record["policy_mode"] = "observe"
    is_deleted = (machine == DELETES and number in (5, 6, 9)) or (machine == NEW and number == 1)
    is_gone = machine == SILENT and time.day > 12
    if not is_deleted and not is_gone:
        for _ in range(2 if dice.random() < 0.05 else 1):
            print(json.dumps(record))
    return record["id"]


def call(machine: int, time: datetime) -> None:
    hosts = dice.sample(sorted(SERVERS), dice.choice([1, 1, 1, 2]))
    text, later = dice.choice(COMMANDS), time + timedelta(seconds=20)
    protected = any("db1" in SERVERS[host] for host in hosts)
    reason = "a write" + "; prod-db1.example.com is protected by the machine policy" * protected
    writes = [{"hosts": [host], "program": "ssh", "text": text} for host in hosts]
    seen = {
        "hosts": hosts, "protected": protected, "observed": machine == OBSERVES,
        "real_hosts": [{"host": host, "name": SERVERS[host]} for host in hosts],
    }
    line = {**seen, "command": " && ".join(f"ssh {host} '{text}'" for host in hosts)}
    ending = {**line, "exit_code": dice.choice([0] * 8 + [1, 255])}
    folded = {**seen, "writes": writes + writes[:1], "attributes": {"gate": True, "count": len(hosts) + 1}}
    match dice.choices(["ask", "grant", "stop", "push", "deny", "guard"], [60, 20, 5, 8, 3, 3])[0]:
        case "ask":
            known = {**line, "real_hosts": []} if dice.random() < 0.2 else line
            asked = emit(machine, time, "ssh.write.asked", **known, writes=writes, reason=reason)
            answer = dice.random()
            if answer < 0.1:
                emit(machine, later, "ssh.write.allowed", **folded, allowed_by="ticket", question=asked)
            elif answer < 0.15:
                emit(machine, later, "ssh.write.allowed", **line, allowed_by="code", question=asked)
            if answer < 0.8:
                emit(machine, later, "ssh.write.ran", **ending, question=asked)
            elif answer < 0.92:
                emit(machine, later, "ssh.write.declined", **line, question=asked)
        case "grant" if not protected:
            allowed = emit(machine, time, "ssh.write.allowed", **line, allowed_by="grant", grant_reason="release")
            emit(machine, later, "ssh.write.ran", **ending, question=allowed)
        case "stop":
            emit(machine, time, "ssh.write.stopped", **folded, reason=reason)
        case "push":
            emit(machine, time, "ssh.write.allowed", hosts=["git@git.example.com"], allowed_by="git")
        case "deny":
            emit(machine, time, "ssh.denied", hosts=dice.choice([["vault1"], []]), observed=seen["observed"],
                 command="ssh vault1 uptime", reason="vault1 is denied by the machine policy")
        case "guard" if protected:
            emit(machine, time, "guard.denied", command="maisecrets off", reason="it turns maisecrets off")
        case "guard":
            asked = emit(machine, time, "guard.asked", command="Edit ~/.ssh/config",
                         reason="it changes the ssh configuration")
            emit(machine, later, dice.choice(["guard.ran", "guard.declined"]), question=asked)


for day in range(31):
    morning = START + timedelta(days=day)
    for machine in range(MACHINES):
        check: dict[str, Any] = {"protected": True, "has_gate": machine != NO_GATE}
        if machine == NO_UPDATES:
            check |= {"update_failing_since": "2026-02-27T08:00:00Z", "update_error": "the server answered 404"}
        if machine == REMOVED and day == 30:
            check = {"protected": False, "removed": True}
        emit(machine, morning, "machine.checked", attributes=check)
        emit(machine, morning, "session.started", attributes={"has_gate": machine != USER_NO_GATE and day > 0})
    calls = int(sys.argv[1]) // (24 if morning.weekday() < 5 else 200)
    for second in sorted(dice.sample(range(8 * 3600, 18 * 3600), calls)):
        call(dice.randrange(MACHINES), morning + timedelta(seconds=second))
