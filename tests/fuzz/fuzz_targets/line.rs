//! No line panics or hangs the analysis.
#![no_main]

libfuzzer_sys::fuzz_target!(|line: &str| {
    judge::judge_example(line, &policy_schema::State::Unmanaged, &sys::SystemClock);
});
