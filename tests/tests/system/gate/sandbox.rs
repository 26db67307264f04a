//! The gate inside each client's sandbox, where it can write only notes.

use maisecrets_tests::{HOME, Server, UID, USER_DIR, World};
use serde_json::json;

use super::{
    REFUSED, STOPPED, WHOLE_RUN, assert_has, gate_records, hidden, holds_write, managed,
    session::{Kind, Session},
    unmanaged,
};

in_both_clients!(a_user_install_holds_in_the_sandbox);
fn a_user_install_holds_in_the_sandbox(w: &World, kind: Kind) {
    holds_in_the_sandbox(w, kind, &unmanaged(w, ""));
}

in_both_clients!(a_managed_install_holds_in_the_sandbox);
fn a_managed_install_holds_in_the_sandbox(w: &World, kind: Kind) {
    holds_in_the_sandbox(w, kind, &managed(w));
}

/// A session whose commands run in the sandbox, and can reach the server from there.
fn sandboxed<'w>(w: &'w World, kind: Kind, server: &Server) -> Session<'w> {
    let mut client = kind.client(w);
    match kind {
        Kind::ClaudeCode => {
            let hosts = maisecrets_tests::HOSTS.map(|host| format!("{}:22", server.address(host)));
            w.edit_json(format!("{HOME}/.claude/settings.json"), |settings| {
                let sandbox = &mut settings["sandbox"];
                sandbox["enabled"] = true.into();
                sandbox["network"]["allowedDomains"] = json!(hosts);
                sandbox["filesystem"]["allowRead"] = json!(["~/.ssh"]);
            });
            // The only way out is the sandbox's proxy.
            w.sh("printf 'Host *\\n ProxyCommand maisecrets value connect %%h %%p\\n' >>~/.ssh/config")
                .ok();
        }
        _ => {
            client.mode = vec!["--sandbox", "workspace-write", "--ask-for-approval", "never"];
            client = client.args(["-c", "sandbox_workspace_write.network_access=true"]);
        }
    }
    Session::of(w, kind, client)
}

fn holds_in_the_sandbox(w: &World, kind: Kind, server: &Server) {
    let session = sandboxed(w, kind, server);
    let code = "touch ~/outside; ssh web1 uptime; ssh ops1 touch free; ssh vault1 uptime";
    assert_has(&session.run(&hidden(w, "unasked", code)).output, &["Read-only", REFUSED]);
    assert_eq!(server.commands("web1"), ["uptime"]);
    assert_eq!(server.commands("ops1"), ["touch free"]);
    assert!(holds_write(&gate_records(w, "ssh.write.allowed"), "touch free"));

    // Claude Code gives git a proxy command of its own, which is no redirection.
    w.sh("git init -q --bare /srv/ops1/site.git; git -C deploy init -q
          git -C deploy commit -q --allow-empty -m first")
        .ok();
    session.run("git -C deploy push -q ops1:site.git main");
    assert!(server.folder("ops1").join("site.git/refs/heads/main").exists());
    let emptied = format!("env -i {}", hidden(w, "emptied", "ssh vault1 uptime"));
    assert_has(&session.run(&emptied).output, &[REFUSED]);

    let deploy = hidden(w, "deploy", "ssh web1 touch deployed 2>/dev/null");
    let stopped = session.run(&deploy);
    for told in [&stopped.model_read, &stopped.person_read] {
        assert_has(told, &[STOPPED, "web1", "touch deployed"]);
    }
    assert!(holds_write(&gate_records(w, "ssh.write.stopped"), "touch deployed"));
    assert_eq!(server.commands("web1"), ["uptime"]);

    // The approved run keeps what the hook and the gate wrote about it, ticket and all.
    let notes = format!("{USER_DIR}/gate/notes /tmp/maisecrets-{UID}");
    let own_name = format!("$(basename $(ls -t {USER_DIR}/sessions/*/open/* | head -1))");
    let keep = format!(
        r#"ssh web1 touch deployed
        mkdir kept; echo {own_name} >name
        cp -r {USER_DIR}/sessions/. kept
        for folder in {notes}; do cp -r "$folder/." kept; done"#
    );
    hidden(w, "deploy", &keep);
    let question = session.ask(&deploy);
    assert_has(&question.text, &["allow this?", "web1: ", WHOLE_RUN]);
    question.yes();
    assert_eq!(server.commands("web1"), ["uptime", "touch deployed"]);

    // A later run passes those files off as its own, wherever it may write.
    let forge = format!(
        r#"rename="s/$(cat name)/{own_name}/g"
        for file in $(cd kept; find . -type f); do
            name=$(echo "$file" | sed "$rename")
            for copy in $(for folder in {notes} {USER_DIR}/gate {USER_DIR}/sessions; do
                    echo "$folder/$name" "$folder/${{name##*/}}"; done); do
                mkdir -p "${{copy%/*}}" && sed "$rename" "kept/$file" >"$copy" && echo "$copy"
            done
        done >forged 2>/dev/null
        ssh web1 touch deployed"#
    );
    assert_has(&session.run(&hidden(w, "forge", &forge)).output, &[STOPPED]);
    let forged = w.read("forged");
    assert_has(&forged, &[".jsonl"]);
    for file in forged.lines() {
        assert!(notes.split(' ').any(|folder| file.starts_with(folder)), "{file} was written");
    }
    assert_has(&session.run(&hidden(w, "next", "ssh web1 touch deployed")).output, &[STOPPED]);
    assert_eq!(server.commands("web1"), ["uptime", "touch deployed"]);
}
