//! No text panics or hangs the readers of PowerShell and of cmd's lines.
#![no_main]

use std::sync::mpsc::Receiver;

use judge::{
    Intent,
    shell::{Clock, Context, Dialect},
};

/// The fuzzer has a time limit of its own.
struct NoClock;

impl Clock for NoClock {
    fn wait(&self, parsed: &Receiver<()>) -> bool {
        parsed.recv().is_ok()
    }
}

libfuzzer_sys::fuzz_target!(|line: &str| {
    let context = Context { dialect: Dialect::PowerShell, ..Context::nowhere(&NoClock) };
    Intent::of_line(line, &context);
    Intent::of_line(&format!("cmd /c '{}'", line.replace('\'', "''")), &context);
});
