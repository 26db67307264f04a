//! The files that an `apply_patch` call changes. Several clients have that tool.

use crate::{FileEdit, Replacement, TextChange};

pub(crate) fn edits(patch: &str) -> Vec<FileEdit> {
    let mut edits: Vec<FileEdit> = Vec::new();
    for line in patch.lines() {
        let header = line.trim().strip_prefix("*** ").and_then(|header| header.split_once(':'));
        let edit = |path: &str, change| FileEdit { path: path.trim().into(), change };
        match (header, edits.last_mut().map(|edit| &mut edit.change)) {
            (Some(("Add File" | "Delete File", path)), _) => {
                edits.push(edit(path, TextChange::Write(String::new())))
            }
            (Some(("Update File", path)), _) => {
                edits.push(edit(path, TextChange::Replace(Vec::new())))
            }
            (Some(("Move to", path)), Some(moved)) => {
                *moved = TextChange::Write(String::new());
                edits.push(edit(path, TextChange::Unknown));
            }
            (_, Some(TextChange::Write(text))) => {
                text.extend(line.strip_prefix('+').into_iter().flat_map(|added| [added, "\n"]));
            }
            (_, Some(TextChange::Replace(hunks))) if !line.starts_with("***") => {
                add_to_hunk(hunks, line)
            }
            _ => {}
        }
    }
    edits
}

fn add_to_hunk(hunks: &mut Vec<Replacement>, line: &str) {
    if hunks.is_empty() || line.starts_with("@@") {
        hunks.push(Replacement { old: String::new(), new: String::new(), all: false });
    }
    let (sign, text) = line.split_at_checked(1).unwrap_or((" ", ""));
    let Some(hunk) = hunks.last_mut() else { return };
    if matches!(sign, " " | "-") {
        hunk.old.extend([text, "\n"]);
    }
    if matches!(sign, " " | "+") {
        hunk.new.extend([text, "\n"]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_names_every_file_with_its_change() {
        let patch = "*** Begin Patch\n*** Add File: a\n+one\n*** Update File: b\n@@ top\n keep\n-old\n+new\n\
                     *** Delete File: c\n*** Update File: d\n*** Move to: e\n@@\n+x\n*** End Patch\n";
        let hunk = Replacement { old: "keep\nold\n".into(), new: "keep\nnew\n".into(), all: false };
        let expected = [
            ("a", TextChange::Write("one\n".into())),
            ("b", TextChange::Replace(vec![hunk])),
            ("c", TextChange::Write(String::new())),
            ("d", TextChange::Write(String::new())),
            ("e", TextChange::Unknown),
        ];
        assert_eq!(
            edits(patch),
            expected.map(|(path, change)| FileEdit { path: path.into(), change })
        );
    }
}
