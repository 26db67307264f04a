//! How the binary is linked on Linux. The hook starts for every command, and most of its time goes
//! on being loaded.

use std::{env, fs, io, path::Path};

/// The functions that an ordinary hook runs, as `tests/profile` has found them.
const HOT_FUNCTIONS: &str = include_str!("hot-functions.txt");

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if variable("CARGO_CFG_TARGET_OS") != "linux" || variable("CARGO_CFG_TARGET_ENV") != "gnu" {
        return Ok(());
    }
    if !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        // At a fixed address, the loader need not copy and patch our tables at every start.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // The unwinder is then part of the binary, and libgcc_s is not loaded.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    // Not every linker takes the script: mold and gold do not.
    let has_own_linker = !variable("RUSTC_LINKER").is_empty()
        || variable("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if variable("PROFILE") == "release" && !has_own_linker {
        let script = Path::new(&variable("OUT_DIR")).join("hot.ld");
        fs::write(&script, hot_functions_together())?;
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
    Ok(())
}

/// Side by side they fill few pages, and each page that a process touches costs it a fault. A name
/// that no longer exists is ignored, so an old list only costs speed.
fn hot_functions_together() -> String {
    let rule = |name| format!("*(.text.{name} .text.unlikely.{name})\n");
    let rules: String = HOT_FUNCTIONS.lines().map(rule).collect();
    format!("SECTIONS {{ .text.hot : {{\n{rules}}} }} INSERT BEFORE .text;\n")
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
