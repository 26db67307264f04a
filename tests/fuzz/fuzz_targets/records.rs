//! No text panics or hangs the masking of secrets, or the readers of records.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    records::masked(text);
    let _ = serde_json::from_str::<records::Record>(text);
    let _ = records::otlp_records(text.as_bytes()).map(Iterator::count);
});
