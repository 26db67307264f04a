//! No line panics or hangs the analysis.
#![no_main]

libfuzzer_sys::fuzz_target!(|line: &str| {
    maisecrets::judge_line(line, &policy_schema::State::Unmanaged);
});
