//! How the binary is linked on Linux. The hook starts for every command, and most of its time goes
//! on being loaded.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if variable("CARGO_CFG_TARGET_OS") != "linux" || variable("CARGO_CFG_TARGET_ENV") != "gnu" {
        return;
    }
    if !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        // At a fixed address, the loader need not copy and patch our tables at every start.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // The unwinder is then part of the binary, and libgcc_s is not loaded.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
