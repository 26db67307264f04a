//! No text panics or hangs the readers of PowerShell and of cmd's lines.
#![no_main]

use judge::Intent;
use shell::{Context, Dialect};
use maisecrets_fuzz::NoClock;

libfuzzer_sys::fuzz_target!(|line: &str| {
    let context = Context { dialect: Dialect::PowerShell, ..Context::nowhere(&NoClock) };
    Intent::of_line(line, &context);
    Intent::of_line(&format!("cmd /c '{}'", line.replace('\'', "''")), &context);
});
