//! The layout of docs/architecture.md: each crate uses only those that it may, and no two modules
//! that stand side by side import each other, directly or in a longer circle.
#![cfg(unix)]

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

/// Each crate's folder, and those of our other crates that it may use.
const CRATES: [(&str, &[&str]); 8] = [
    ("policy-schema", &[]),
    ("agent/crates/shell", &[]),
    ("agent/crates/judge", &["policy-schema", "shell"]),
    ("agent/crates/records", &["policy-schema", "shell", "judge"]),
    ("agent/crates/sys", &["policy-schema", "shell", "judge", "records"]),
    ("agent/crates/clients", &["policy-schema", "shell", "judge", "records", "sys"]),
    ("agent", &["policy-schema", "shell", "judge", "records", "sys", "clients"]),
    ("admin-cli", &["policy-schema", "shell", "judge", "records", "sys", "clients"]),
];

/// The steps from the crate's root to a module or an item.
type Steps = Vec<String>;
/// Each module with its code.
type Modules = BTreeMap<Steps, String>;

fn read_modules(folder: &Path, parent: &Steps, modules: &mut Modules) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let is_parent = ["mod", "lib", "main"].contains(&&*name);
        let own = parent.iter().cloned().chain((!is_parent).then(|| name.clone())).collect();
        if name.ends_with("tests") {
            continue;
        } else if path.is_dir() {
            read_modules(&path, &own, modules);
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().take_while(|line| *line != "mod tests {");
            let code: Vec<_> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
            modules.insert(own, code.join("\n"));
        }
    }
}

/// Every path in the code. `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn paths(code: &str) -> Vec<Steps> {
    let spaced = code.replace("::", " ∷ ");
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let pieces = spaced.split_inclusive(|c| !is_word(c));
    let tokens = pieces
        .flat_map(|it| <[_; 2]>::from(it.split_at(it.trim_end_matches(|c| !is_word(c)).len())));
    let (mut found, mut groups, mut path) = (Vec::new(), Vec::<Steps>::new(), Steps::new());
    let mut goes_on = false;
    for token in tokens.filter(|token| !token.trim().is_empty()) {
        match token {
            "∷" => goes_on = true,
            "{" if goes_on => groups.push(path.clone()),
            _ if goes_on && token.starts_with(is_word) => {
                path.push(token.into());
                goes_on = false;
            }
            _ => {
                found.push(std::mem::take(&mut path));
                if token == "}" {
                    groups.pop();
                }
                goes_on = token == "," && !groups.is_empty();
                match groups.last() {
                    Some(group) if goes_on => path.clone_from(group),
                    _ if token.starts_with(is_word) => path.push(token.into()),
                    _ => {}
                }
            }
        }
    }
    found.into_iter().filter(|path| path.len() > 1).collect()
}

/// The module that defines what a path names, if that is in this crate.
fn definer(modules: &Modules, from: &Steps, path: &[String], depth: usize) -> Option<Steps> {
    let mut at = from.clone();
    for (place, step) in path.iter().enumerate() {
        let child = [&at[..], std::slice::from_ref(step)].concat();
        match step.as_str() {
            "crate" => at.clear(),
            "super" => drop(at.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => at = child,
            _ if place == 0 => return None,
            _ => {
                let code = modules.get(&at)?;
                let imports = code.split("use ").skip(1).filter_map(|it| it.split_once(';'));
                let mut imports = imports.flat_map(|(import, _)| paths(&format!("{import};")));
                let source = imports.find(|it| it.last() == Some(step)).filter(|_| depth < 8);
                return source.map_or(Some(at.clone()), |it| definer(modules, &at, &it, depth + 1));
            }
        }
    }
    Some(at)
}

/// The imports between neighbours that are part of a circle.
fn circles(modules: &Modules) -> Vec<String> {
    let mut imports = BTreeMap::<(Steps, Steps), BTreeSet<String>>::new();
    for (module, code) in modules {
        for path in paths(code) {
            let Some(other) = definer(modules, module, &path, 0) else { continue };
            let shared = module.iter().zip(&other).take_while(|(a, b)| a == b).count();
            if let (Some(from), Some(to)) = (module.get(..=shared), other.get(..=shared)) {
                imports.entry((from.into(), to.into())).or_default().extend(path.last().cloned());
            }
        }
    }
    let leads_back = |(from, to): &(Steps, Steps)| {
        let (mut reached, mut next) = (BTreeSet::new(), vec![to]);
        while let Some(module) = next.pop() {
            if reached.insert(module) {
                next.extend(imports.keys().filter(|(it, _)| it == module).map(|(_, to)| to));
            }
        }
        reached.contains(from)
    };
    let in_circles = imports.iter().filter(|(pair, _)| leads_back(pair));
    in_circles
        .map(|((from, to), items)| {
            format!("{} uses {items:?} of {}", from.join("::"), to.join("::"))
        })
        .collect()
}

fn root() -> PathBuf {
    Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("..").canonicalize().unwrap()
}

#[test]
fn each_crate_uses_only_the_layers_below_it() {
    let mut cargo = Command::new(env!("CARGO"));
    let printed = cargo.args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let workspace: serde_json::Value = serde_json::from_slice(&printed.stdout).unwrap();
    for package in workspace["packages"].as_array().unwrap() {
        let manifest =
            Path::new(package["manifest_path"].as_str().unwrap()).canonicalize().unwrap();
        let folder = manifest.parent().unwrap().strip_prefix(root()).unwrap();
        if folder == "tests" {
            continue;
        }
        let row = CRATES.iter().find(|(name, _)| folder == *name);
        let (_, allowed) = row.unwrap_or_else(|| panic!("{} has no layer", folder.display()));
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        for used in dependencies.filter_map(|it| it["path"].as_str()).map(Path::new) {
            let is_allowed = allowed.iter().any(|name| used.ends_with(name));
            assert!(is_allowed, "{} may not use {}", folder.display(), used.display());
        }
    }
}

#[test]
fn no_modules_import_each_other() {
    let root = root();
    let mut found = Vec::new();
    for (name, _) in CRATES {
        let mut modules = Modules::new();
        read_modules(&root.join(name).join("src"), &Steps::new(), &mut modules);
        found.extend(circles(&modules).into_iter().map(|import| format!("{name}: {import}")));
    }
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn a_circle_is_found_through_groups_and_exports_of_the_parent() {
    let with = |last: &str| {
        let code = [("", "pub use c::Thing;"), ("a", "use crate::{b::{One, Two}, std};")];
        let code = code.into_iter().chain([("b", "use super::Thing;"), ("c", last)]);
        let steps = |name: &str| name.split_terminator("::").map(Into::into).collect();
        circles(&code.map(|(name, code)| (steps(name), code.into())).collect()).len()
    };
    assert_eq!([with("fn f() { crate::a::f() }"), with("use std::a;")], [3, 0]);
}
