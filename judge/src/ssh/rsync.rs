//! rsync, which is a call only when one side is remote.

use super::{Call, Search, client, connection::Connection, copies::COPY, names_a_program};
use crate::shell::{Command, options};

const VALUED: &str = "-e -f -B -T -M -@ --rsh --rsync-path --filter --exclude --include --exclude-from \
    --include-from --files-from --chmod --chown --usermap --groupmap --port --address --bwlimit --timeout \
    --contimeout --backup-dir --suffix --partial-dir --temp-dir --compare-dest --copy-dest --link-dest \
    --max-size --min-size --max-delete --max-alloc --block-size --modify-window --out-format --log-file \
    --log-file-format --log-format --password-file --info --debug --stderr --checksum-choice --checksum-seed \
    --compress-choice --compress-level --skip-compress --iconv --protocol --read-batch --write-batch \
    --only-write-batch --remote-option --sockopts --outbuf --stop-after --stop-at --copy-as --early-input";

pub(super) fn call(search: Search<'_>, command: &Command) -> Option<Call> {
    let parsed = options::permuted(command.arguments(), VALUED);
    let shells: Vec<_> = match parsed.values("-e --rsh").last() {
        Some(shell) => vec![shell],
        None => search.remote_shells.to_vec(),
    };
    let mut connection =
        shells.last().map_or_else(Connection::default, |shell| client::transport(search, shell));
    if shells.windows(2).any(|pair| pair.first() != pair.last()) {
        connection.doubt("RSYNC_RSH has more than one value");
    }
    if parsed.values("--rsync-path").any(|path| names_a_program(&path.text.replace("rsync", ""))) {
        connection.doubt("the remote side calls ssh again");
    }
    parsed.values("--port").for_each(|port| connection.set_port(&port.text));
    // Without a remote side, no option matters.
    let by_option = connection.unreadable.take();
    for operand in &parsed.operands {
        connection.copy_operand(operand, "rsync");
    }
    parsed
        .values("--files-from")
        .filter(|list| list.is_literal())
        .for_each(|list| connection.copy_operand(list, "rsync"));
    if connection.is_empty() {
        return None;
    }
    connection.unreadable = by_option.or(connection.unreadable);
    Some(connection.into_write(command, COPY))
}
