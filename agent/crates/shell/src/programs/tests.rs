use std::collections::BTreeSet;

use super::*;

#[test]
fn each_name_has_one_row_and_is_written_as_it_is_looked_up() {
    let mut seen = BTreeSet::new();
    for name in rows().flat_map(|row| row.names) {
        assert!(seen.insert(name), "{name} has two rows");
        assert_eq!(crate::program_name(name), *name);
    }
}

#[test]
fn only_an_interpreter_is_found_under_a_version() {
    assert_eq!(find("python3.12").runs, Runs::Interpreter(Language::Python));
    assert_eq!(find("cat2").runs, Runs::Unknown);
}
