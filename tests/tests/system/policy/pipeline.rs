//! The company's policy in `deploy/company`, and the shell steps of its workflow.

use maisecrets_tests::{Ran, Run, World, checkout, world};
use serde_json::Value;

const WORKFLOW: &str = "deploy/company/.github/workflows/policy.yml";

/// The policy in a repository, two keys, and a package for the workflow to fetch. A script stands
/// in for `gh`, and only sets the release's tag.
const SET_UP: &str = r#"
    mkdir -p ~/deb/{DEBIAN,usr/bin} ~/temp
    printf '%s\n' 'Package: maisecrets' 'Version: 1' 'Architecture: all' >~/deb/DEBIAN/control
    cp /usr/local/bin/maisecrets-admin ~/deb/usr/bin
    printf '%s\n' '#!/bin/sh' 'git tag "$3" "$5"' >~/deb/usr/bin/gh; chmod +x ~/deb/usr/bin/gh
    dpkg-deb -Znone --build ~/deb ~/maisecrets.deb
    for key in first-signer second-signer; do maisecrets-admin keygen --out ~/$key --no-passphrase; done
    maisecrets-admin init --key ~/first-signer.pub --key ~/second-signer.pub --threshold 2
    cp /run/world/checkout/deploy/company/policy.toml .
    git init -q; git add .; git -c user.name=dev -c user.email=dev@example.com commit -qm Start"#;

/// Runs a job's shell steps up to the first that fails. `event` is what GitHub would tell them.
fn run_job(w: &World, name: &str, event: &[(&str, &str)]) -> Ran {
    let to_json = "import json, sys, yaml; print(json.dumps(yaml.safe_load(open(sys.argv[1]))))";
    let mut python = w.user("/usr/bin/python3");
    let workflow: Value = python.args(["-c", to_json]).arg(checkout().join(WORKFLOW)).run().json();
    let job = &workflow["jobs"][name];
    let key = job["environment"].as_str().map(|name| w.read(format!("/home/dev/{name}")));
    let sum = w.sh("sha256sum ~/maisecrets.deb | cut -d' ' -f1").ok();
    let given = [
        ("DEB_URL", "file:///home/dev/maisecrets.deb"),
        ("DEB_SHA256", sum.trim()),
        ("KEY", key.as_deref().unwrap_or_default().trim()),
    ];
    w.sh(": >~/path; : >~/summary").ok();
    let mut last = None;
    for step in job["steps"].as_array().unwrap() {
        let Some(script) = step["run"].as_str() else { continue };
        let declared = given.iter().chain(event).filter(|(name, _)| !step["env"][name].is_null());
        let mut bash = w.user("bash");
        bash.args(["--norc", "-eo", "pipefail", "-c", script]).envs(declared.copied()).envs([
            ("PATH", &*(w.read("/home/dev/path").replace('\n', ":") + "/usr/bin:/bin")),
            ("RUNNER_TEMP", "/home/dev/temp"),
            ("GITHUB_PATH", "/home/dev/path"),
            ("GITHUB_STEP_SUMMARY", "/home/dev/summary"),
            ("GITHUB_RUN_NUMBER", "1"),
            ("GITHUB_SHA", "HEAD"),
        ]);
        if last.insert(bash.run()).code != Some(0) {
            break;
        }
    }
    last.unwrap()
}

#[test]
#[ignore = "needs root"]
fn the_companys_policy_lints_without_a_warning() {
    world(|w| {
        let mut lint = w.user("maisecrets-admin");
        let ran = lint.arg("lint").arg(checkout().join("deploy/company/policy.toml")).run();
        assert!(!ran.exits(0).stderr.contains("warning"));
    });
}

#[test]
#[ignore = "needs root and actionlint"]
fn the_workflow_passes_actionlint() {
    world(|w| {
        w.root("actionlint").arg(checkout().join(WORKFLOW)).run().ok();
    });
}

#[test]
#[ignore = "needs root, git, curl, dpkg, jq and Python's yaml"]
fn the_workflow_holds_back_a_looser_change_and_signs_with_two_keys() {
    world(|w| {
        w.sh(SET_UP).ok();
        let push = [("BASE", ""), ("MAY_LOOSEN", "true")];
        assert!(run_job(w, "check", &push).ok().contains("no earlier version"));
        run_job(w, "check", &[("DEB_SHA256", &"0".repeat(64)), push[1]]).exits(1);
        run_job(w, "first-signature", &[]).ok();
        w.sh("maisecrets-admin verify half.signed.json --trust trust.toml").exits(1);
        run_job(w, "second-signature", &[]).ok();
        w.sh("maisecrets-admin verify policy.signed.json --trust trust.toml; [ ! -e ~/temp/key ]")
            .ok();

        let pull_request = |has_label| [("BASE", "HEAD"), ("MAY_LOOSEN", has_label)];
        w.sh("echo '# The serial stays.' >>policy.toml").ok();
        assert!(run_job(w, "check", &pull_request("true")).exits(1).stdout.contains("`serial`"));
        for (file, edit, code) in [
            ("policy.toml", "s/grant_hours = 4/grant_hours = 2/", 0),
            ("trust.toml", "s/threshold = 2/threshold = 1/; s/min_serial = 0/min_serial = 2/", 1),
            ("policy.toml", "s/grant_hours = 4/grant_hours = 8/", 1),
        ] {
            w.sh("git checkout .; sed -i 's/^serial = 1/serial = 2/' policy.toml").ok();
            w.sh(&format!("sed -i '{edit}' {file}")).ok();
            run_job(w, "check", &pull_request("false")).exits(code);
            assert_eq!(w.read("/home/dev/summary").contains("LOOSER"), code == 1);
        }
        run_job(w, "check", &pull_request("true")).ok();
        assert!(run_job(w, "check", &push).ok().contains("LOOSER"));
        // The first signature is for the earlier policy.
        assert!(run_job(w, "second-signature", &[]).exits(1).stdout.contains("differ"));
    });
}
