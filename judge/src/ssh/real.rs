//! A call from the arguments with which ssh was really started.

use std::collections::BTreeMap;

use super::{Call, Login, Search, client};
use crate::{
    programs::SshProgram,
    shell::{Arg, Budget, Command, NoFiles, Reading},
};

pub(crate) struct RealCall {
    pub call: Call,
    /// The remote line.
    pub line: String,
    /// An option may lead it elsewhere than the user's configuration does.
    pub redirected: bool,
    /// An option does more than run the remote line.
    pub does_more: bool,
    /// It joins its input and output to a port behind the host, and does nothing else.
    pub only_relays: bool,
    pub greets: bool,
}

/// `None` when ssh connects to nothing. Its input is not known here, and no read acts on any.
pub(crate) fn real_call(args: &[Arg], budget: &Budget<'_>) -> Option<RealCall> {
    let command = Command::of([&[Arg::literal("ssh")], args].concat());
    let login = Login::as_started(command.arguments());
    let search = Search {
        reading: &Reading::default(),
        files: &NoFiles,
        budget,
        hops: 0,
        remote_shells: &[],
        carriers: &[],
        written: &BTreeMap::new(),
    };
    let (line, redirected) = (Arg::join(login.remote), login.connection.redirected);
    let (does_more, only_relays) = (login.connection.write.is_some(), login.only_relays());
    let greets = login.greets_forge();
    let call = client::of_login(search, login, SshProgram::Ssh, &command)?;
    Some(RealCall { call, line, redirected, does_more, only_relays, greets })
}
