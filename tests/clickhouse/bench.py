"""Times the views on records that ClickHouse generates: bench.py RECORDS"""

import sys
import tempfile
import time

from store import open_store

# Thirty days of 800 machines and 2,000 servers: each question is followed by its outcome.
GENERATE = """
INSERT INTO otel_logs
WITH
    intDiv(number, 2) AS call, number % 2 = 0 AS asks,
    toString(call % 800) AS machine, toString(intHash32(call) % 2000) AS server,
    concat('00000000-0000-7000-8000-', toString(100000000000 + call)) AS call_id
SELECT
    toDateTime('2026-03-01', 'UTC') + intDiv(number * 30 * 86400, {records}),
    'maisecrets',
    map('host.name', concat('laptop-', machine), 'service.version', '0.1.0'),
    map(
        'event.name', if(asks, 'ssh.write.asked', 'ssh.write.ran'),
        'log.record.uid', if(asks, call_id, concat(call_id, 'a')),
        'maisecrets.exit_code', if(asks, '', '0'),
        'maisecrets.hosts', concat('["s', server, '"]'),
        'maisecrets.policy_state', 'valid',
        'maisecrets.question', if(asks, '', call_id),
        'maisecrets.real_hosts', concat('[{{"host":"s', server, '","name":"s', server, '.example.com"}}]'),
        'maisecrets.sequence', toString(intDiv(call, 800) * 2 + number % 2 + 1),
        'maisecrets.spool', concat('spool-', machine),
        'process.command_line', concat('ssh s', server, ' systemctl restart app'),
        'user.name', concat('dev', machine))
FROM numbers({records})
"""
DAY = "since = '2026-03-10', until = '2026-03-11'"
MONTH = "since = '2026-03-01', until = '2026-04-01'"
QUERIES = [
    f"SELECT * FROM maisecrets_changes(host = 's7.example.com', {DAY})",
    f"SELECT * FROM maisecrets_by_host({MONTH})",
    "SELECT * FROM maisecrets_gaps",
]

with tempfile.TemporaryDirectory() as folder:
    store = open_store(folder)
    store.query("SYSTEM STOP MERGES")
    for query in [GENERATE.format(records=int(sys.argv[1])), *QUERIES]:
        clock, cpu = time.monotonic(), time.process_time()
        lines = store.query(query, "TSV").bytes().count(b"\n")
        clock, cpu = time.monotonic() - clock, time.process_time() - cpu
        print(f"{clock:6.1f} s {cpu:6.1f} s CPU {lines:6} rows  {query.strip().splitlines()[0]}", flush=True)
    store.close()
