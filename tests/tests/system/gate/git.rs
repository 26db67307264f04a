//! Everyday git is left alone, and a push that deploys is not.

use std::{collections::HashMap, thread};

use maisecrets_tests::World;
use serde_json::{Value, json};
use tiny_http::{Header, Method, Response};

use super::{
    NOTHING, STOPPED, assert_has, gate_records,
    session::{Kind, Session},
    unmanaged,
};

/// A store for git-lfs, to which the server's `git-lfs-authenticate` points.
fn serve_large_files(w: &World) {
    let store = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}", store.server_addr());
    let program = "/usr/local/bin/git-lfs-authenticate";
    w.write(program, format!("#!/bin/sh\necho '{}'\n", json!({"href": url})));
    w.root_sh(&format!("chmod +x {program}")).ok();
    thread::spawn(move || {
        let mut files = HashMap::new();
        for mut request in store.incoming_requests() {
            let (path, mut body) = (request.url().to_owned(), Vec::new());
            request.as_reader().read_to_end(&mut body).unwrap();
            let answer = match request.method() {
                Method::Get => files.get(&path).cloned().unwrap_or_default(),
                Method::Put => files.insert(path, body).unwrap_or_default(),
                _ => batch(&url, serde_json::from_slice(&body).unwrap()).to_string().into(),
            };
            let kind: Header = "Content-Type: application/vnd.git-lfs+json".parse().unwrap();
            request.respond(Response::from_data(answer).with_header(kind)).unwrap();
        }
    });
}

/// Tells git-lfs where to put or get each file that it names.
fn batch(url: &str, mut request: Value) -> Value {
    let operation = request["operation"].as_str().unwrap_or_default().to_owned();
    for file in request["objects"].as_array_mut().into_iter().flatten() {
        let href = format!("{url}/{}", file["oid"].as_str().unwrap());
        file["actions"] = json!({&operation: {"href": href}});
    }
    json!({"objects": request["objects"]})
}

in_both_clients!(git_hosts_need_no_question_and_other_pushes_do);
fn git_hosts_need_no_question_and_other_pushes_do(w: &World, kind: Kind) {
    let server = unmanaged(w, "ssh_git_hosts = ['aux01']");
    serve_large_files(w);
    w.root_sh(
        "useradd --password '*' git
         runuser -u git -- git init -q --bare -b main /srv/web2/site.git",
    )
    .ok();
    w.sh("for repository in aux01/library aux01/site web1/site; do
              git init -q --bare /srv/$repository.git
          done
          git init -q library; git -C library commit -q --allow-empty -m library
          git lfs install --skip-repo
          cd deploy; git init -q; git lfs install --local; git lfs track '*.bin'
          echo large >large.bin; git add .; git commit -q -m site
          git remote add listed aux01:site.git
          git remote add forge git@web2:site.git
          git remote add production web1:site.git")
        .ok();
    let head =
        |repository: &str| w.root_sh(&format!("cat {repository}/refs/heads/main || true")).ok();
    let session = Session::start(w, kind);

    let work = session.run(
        "git -C library push -q aux01:library.git main \
         && git -C deploy submodule -q add aux01:library.git && git -C deploy commit -q -m library \
         && git -C deploy push -q listed main && git -C deploy push -q forge main \
         && git clone -q --recurse-submodules aux01:site.git from-listed \
         && git clone -q --recurse-submodules git@web2:site.git from-forge \
         && git -C deploy fetch -q production && git clone -q web1:site.git from-production \
         && echo all went well",
    );
    assert_has(&work.output, &["all went well"]);
    assert!(!work.model_read.contains(STOPPED), "{}", work.model_read);
    let pushed = head("~dev/project/deploy/.git");
    assert_eq!([head("/srv/aux01/site.git"), head("/srv/web2/site.git")], [&*pushed; 2]);
    for clone in ["from-listed", "from-forge"] {
        assert_eq!(w.read(format!("{clone}/large.bin")), "large\n");
        assert_eq!(w.sh(&format!("git -C {clone}/library log --format=%s")).ok(), "library\n");
    }
    let allowed = gate_records(w, "ssh.write.allowed");
    assert!(allowed.len() >= 3, "{allowed:#?}");
    assert!(allowed.iter().all(|record| record["allowed_by"] == "git"), "{allowed:#?}");

    let deploy = "git -C deploy push production main";
    let fetches = server.commands("web1").len();
    assert_has(&session.run(deploy).output, &[STOPPED]);
    assert_eq!(server.commands("web1")[fetches..], NOTHING);
    session.ask(deploy).yes();
    assert_eq!(head("/srv/web1/site.git"), pushed);

    // From now on it asks before it starts, in another session too.
    w.sh("git -C deploy commit -q --allow-empty -m more").ok();
    let stops = gate_records(w, "ssh.write.stopped").len();
    session.ask(deploy).no();
    let task = w.model.task([maisecrets_tests::Step::shell(deploy)]);
    kind.client(w).headless(&task.prompt).ok();
    assert_eq!(gate_records(w, "ssh.write.stopped").len(), stops);
    assert_eq!(head("/srv/web1/site.git"), pushed);
}
