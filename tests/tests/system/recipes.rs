//! Generated recipes, run by the real tools with an ssh that only records its host.

use std::collections::BTreeSet;

use fastrand::Rng;
use maisecrets_tests::{World, world};
use serde_json::json;

/// The hook cannot see these, as they are in the agent's environment and not in the line.
const ENVIRONMENTS: [&str; 2] = ["", "export H=outer1 G=outer2 C=1;"];

struct Case {
    files: Vec<(&'static str, String)>,
    line: String,
}

/// One of the texts, with a new host for each `§`.
fn pick(rng: &mut Rng, texts: &[&str]) -> String {
    let mut parts = rng.choice(texts).unwrap().split('§');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |all, part| format!("{all}web{}{part}", rng.u16(..)))
}

fn some(rng: &mut Rng, most: usize, texts: &[&str]) -> String {
    (0..rng.usize(..=most)).map(|_| pick(rng, texts) + "\n").collect()
}

fn make_case(rng: &mut Rng) -> Case {
    let settings = [
        "H = §",
        "H := §",
        "H ?= §",
        "G = §",
        "G := §",
        "H = $(G)",
        "H := $(G)",
        "override H = §",
        "export H",
        "export H = §",
        "unexport H",
        "H := $(shell echo §)",
        "H != echo §",
        "ifdef C\nH = §\nendif",
        "ifeq ($(C),1)\nH = §\nelse\nH = §\nendif",
        "C = 1",
        "C =",
        "ifndef H\nH = §\nendif",
        "include more.mk",
        "-include none.mk",
        "all: H = §",
        "step: H := §",
        "st%: H = §",
        "all: export H = §",
        "define H\n§\nendef",
        ".ONESHELL:",
        "H := $(subst web,db,$(G))",
        "H = $(if $(C),§,§)",
        "H = $(G:web%=db%)",
        "$(eval H = §)",
        "MAKEFLAGS += -e",
        "H = $(firstword § §) # note",
    ];
    let lines = [
        "ssh $(H) reboot",
        "@ssh ${H} \\\n\t  reboot",
        "-ssh $$H reboot",
        "H=§; ssh $$H reboot",
        "H=§\n\tssh $$H reboot",
        "$(MAKE) -f inner.mk",
        "$(MAKE) -f inner.mk H=$(G)",
        "$(foreach h,$(H) $(G),ssh $(h) reboot;)",
        "sh ./script.sh",
    ];
    let (early, late) = (some(rng, 4, &settings), some(rng, 1, &settings));
    let (start, recipe) = (pick(rng, &["G = §\nH = §", "G = §"]), pick(rng, &lines));
    let inner = pick(rng, &["H = §", "H ?= §", "override H = §", ""]);
    Case {
        files: vec![
            ("Makefile", format!("{start}\n{early}all: step\nstep:\n\t{recipe}\n{late}")),
            ("more.mk", pick(rng, &["H = §\n", "G = §\n"])),
            ("inner.mk", format!("{inner}\ninner:\n\tssh $(H) reboot\n")),
        ],
        line: pick(
            rng,
            &[
                "make all", "make all", "make step", "make all H=§", "H=§ make all", "make -e all",
                "H=§ make -e all", "make all G=§ C=", "C=1 make all",
            ],
        ),
    }
}

fn just_case(rng: &mut Rng) -> Case {
    let setting = pick(rng, &["", "set export", "set dotenv-load", "set dotenv-override"]);
    let export = pick(rng, &["", "export "]);
    let value = pick(
        rng,
        &[
            "'§'", "\"a\" + G", "`echo §`", "env('H', '§')", "env_var_or_default('C', '§')",
            "if G == 'web1' { '§' } else { '§' }",
        ],
    );
    let parameter = pick(rng, &["to", "to='§'", "$to=H", "+to=G"]);
    let argument = pick(rng, &["H", "'§'", "(G + 'x')"]);
    let body = pick(
        rng,
        &[
            "ssh {{H}} reboot",
            "@ssh {{ to }} \\\n      reboot",
            "ssh $to reboot",
            "sh script.sh",
            "#!/bin/sh\n    X={{H}}\n    ssh $X reboot",
            "ssh {{quote(to)}} reboot",
        ],
    );
    let justfile = format!(
        "{setting}\nG := 'web1'\n{export}H := {value}\n\nall: (step {argument})\n\n\
         step {parameter}:\n    {body}\n"
    );
    Case {
        files: vec![("justfile", justfile), (".env", pick(rng, &["H=§\n"]))],
        line: pick(
            rng,
            &["just", "just step §", "just H=§ all", "just --set G § all", "H=§ just all"],
        ),
    }
}

fn npm_case(rng: &mut Rng) -> Case {
    let bodies =
        ["ssh § reboot", "ssh $H reboot", "H=§ sh script.sh", "npm run reach -- § reboot", "true"];
    let scripts = json!({"scripts": {
        "preall": pick(rng, &bodies), "all": pick(rng, &bodies), "postall": pick(rng, &bodies),
        "reach": "ssh",
    }});
    let lines =
        ["H=§ npm run all", "npm run all --ignore-scripts", "npm --prefix . run reach -- § reboot"];
    Case { files: vec![("package.json", scripts.to_string())], line: pick(rng, &lines) }
}

/// The hosts that the hook names, and whether it claims that they are all.
fn foreseen(w: &World, folder: &str, line: &str) -> (BTreeSet<String>, bool) {
    let quoted = shlex::try_quote(line).unwrap();
    let answer = w.sh(&format!("cd {folder}; maisecrets check --json {quoted}")).json();
    let calls = answer["calls"].as_array().unwrap();
    let certain: Vec<_> = calls.iter().filter(|call| call["access"] != "unreadable").collect();
    let hosts = certain.iter().flat_map(|call| call["hosts"].as_array().unwrap());
    (hosts.map(|host| host.as_str().unwrap().into()).collect(), certain.len() == calls.len())
}

fn compare(w: &World, count: u64, generate: fn(&mut Rng) -> Case) {
    w.write("stub/ssh", "#!/bin/sh\necho \"$1\" >>reached\n");
    w.sh("chmod +x stub/ssh").ok();
    let (mut certain, mut wrong) = (0, Vec::new());
    for seed in 0..count {
        let (Case { files, line }, folder) =
            (generate(&mut Rng::with_seed(seed)), format!("case{seed}"));
        w.sh(&format!("mkdir {folder}; echo 'ssh $H reboot' >{folder}/script.sh")).ok();
        for (name, text) in &files {
            w.write(format!("{folder}/{name}"), text);
        }
        let (hosts, is_all) = foreseen(w, &folder, &line);
        certain += u64::from(!hosts.is_empty());
        for environment in ENVIRONMENTS.iter().filter(|_| !hosts.is_empty()) {
            let reached = w.sh(&format!(
                "PATH=$PWD/stub:$PATH; export npm_config_update_notifier=false; cd {folder}
                 : >reached; {environment} {line} >log 2>&1 || true; cat reached"
            ));
            let reached: BTreeSet<_> = reached.ok().lines().map(str::to_owned).collect();
            if !hosts.is_subset(&reached) || (is_all && hosts != reached) {
                wrong.push(format!("{environment} {line}: {hosts:?}, not {reached:?}\n{files:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    assert!(certain * 3 >= count, "only {certain} of {count} cases have a certain host");
}

#[test]
#[ignore = "needs root and make"]
fn a_certain_host_is_the_one_that_make_reaches() {
    world(|w| compare(w, 200, make_case));
}

#[test]
#[ignore = "needs root and just"]
fn a_certain_host_is_the_one_reached_with_just() {
    world(|w| compare(w, 80, just_case));
}

#[test]
#[ignore = "needs root and npm"]
fn a_certain_host_is_the_one_that_npm_reaches() {
    world(|w| compare(w, 8, npm_case));
}

#[test]
#[ignore = "needs root"]
fn the_guard_asks_nothing_about_a_recipe() {
    world(|w| {
        w.write("Makefile", "clean:\n\trm -rf ./a $(OUT)/* $(HOME)/$(CACHE)\n");
        assert_eq!(w.sh("maisecrets check --json 'make clean'").json()["verdict"], "pass");
    });
}
