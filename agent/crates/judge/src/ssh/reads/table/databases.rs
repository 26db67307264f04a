//! Whether a database or a queue is up, and how full it is. SQL is never a read.

use super::*;

pub(super) const READS: &[Read] = &[
    status(&["pg_isready"])
        .options(&[
            flags(Plain, &["-q", "--quiet"]),
            valued(Plain, &["-p", "-t", "-U", "--port", "--timeout", "--username"]),
            valued(Checked, &["-h", "--host", "-d", "--dbname"]),
        ])
        .when(asks_this_host)
        .examples("pg_isready -h localhost -t 1", "pg_isready -d 'host=db1'"),
    status(&["pg_lsclusters"])
        .options(&[flags(Plain, &["-h", "--no-header"])])
        .examples("pg_lsclusters", "pg_dropcluster 16 main"),
    status(&["pg_ctl"])
        .verbs(&[verb(&["status"]).after(PG_CTL)])
        .options(PG_CTL)
        .examples("pg_ctl status -D /srv/db", "pg_ctl stop"),
    status(&["redis-cli", "valkey-cli"])
        .verbs(&[verb(&[
            "ping", "PING", "dbsize", "DBSIZE", "role", "ROLE", "lastsave", "LASTSAVE",
        ])
        .after(REDIS)])
        .syntax(WholeWords)
        .when(asks_this_host)
        .examples("redis-cli ping", "redis-cli flushall"),
    status(&["redis-cli", "valkey-cli"])
        .verbs(&[verb(&[
            "info", "INFO", "llen", "LLEN", "scard", "SCARD", "zcard", "ZCARD", "hlen", "HLEN",
            "xlen", "XLEN", "ttl", "TTL", "type", "TYPE", "exists", "EXISTS",
        ])
        .after(REDIS)])
        .syntax(WholeWords)
        .operands(Names)
        .when(asks_this_host)
        .examples("redis-cli -p 6379 info memory", "redis-cli --eval a.lua info"),
    status(&["redis-cli", "valkey-cli"])
        .verbs(&[
            verb(&[
                "cluster", "CLUSTER", "client", "CLIENT", "memory", "MEMORY", "slowlog", "SLOWLOG",
            ])
            .after(REDIS),
            verb(&[
                "info", "INFO", "nodes", "NODES", "list", "LIST", "stats", "STATS", "len", "LEN",
            ]),
        ])
        .syntax(WholeWords)
        .when(asks_this_host)
        .examples("redis-cli cluster info", "redis-cli client kill a"),
    // Each further operand is another command.
    status(&["mysqladmin", "mariadb-admin"])
        .verbs(&[verb(&["ping", "status", "version", "extended-status"]).after(MYSQLADMIN)])
        .options(MYSQLADMIN)
        .operands(Only(&["ping", "status", "version", "extended-status"]))
        .when(asks_this_host)
        .examples("mysqladmin ping", "mysqladmin status shutdown"),
    status(&["rabbitmqctl", "rabbitmq-diagnostics"])
        .verbs(&[verb(&[
            "status", "cluster_status", "ping", "check_running", "list_queues", "list_exchanges",
            "list_connections", "list_consumers", "list_vhosts",
        ])
        .after(&[flags(Plain, &["-q"])])])
        .options(&[flags(Plain, &["-q", "-s"]), valued(Plain, &["-p", "--vhost", "--formatter"])])
        .operands(Names)
        .examples("rabbitmqctl list_queues name messages", "rabbitmqctl purge_queue a"),
];

const PG_CTL: List = &[valued(Plain, &["-D", "--pgdata"])];
const REDIS: List = &[
    flags(Plain, &["--raw", "--no-raw"]),
    valued(Plain, &["-n", "-p", "-s"]),
    valued(Checked, &["-h"]),
];
const MYSQLADMIN: List = &[
    flags(Plain, &["-s", "--silent"]),
    valued(Plain, &["-P", "-S", "-u", "--port", "--socket", "--user", "--connect-timeout"]),
    valued(Checked, &["-h", "--host"]),
];

/// A database's name can be a whole address, so it may hold neither `=` nor `:`.
fn asks_this_host(client: &Parsed<Role>) -> bool {
    client.options.iter().filter(|option| option.role == Some(Checked)).all(|option| {
        option.value.as_ref().is_some_and(|value| match option.name.as_str() {
            "-h" | "--host" => matches!(value.text.as_str(), "localhost" | "127.0.0.1" | "::1"),
            _ => !value.glob && !value.text.contains(['=', ':']),
        })
    })
}
