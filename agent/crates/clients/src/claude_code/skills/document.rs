//! The Markdown file of a skill or a subagent.

use std::path::{Path, PathBuf};

use sys::files;

const MAX_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Document {
    pub path: PathBuf,
    /// The folder of the plugin that it belongs to.
    pub plugin: Option<PathBuf>,
    front_matter: String,
    pub body: String,
    /// Why it could not be read.
    pub problem: Option<String>,
}

impl Document {
    pub(super) fn read(path: &Path, plugin: Option<&Path>) -> Self {
        let document = match files::read(path, MAX_BYTES) {
            // The client reads UTF-8 even after a mark for UTF-16, which must not hide a line from us.
            Ok(bytes) => Self::parse(&String::from_utf8_lossy(&bytes.unwrap_or_default())),
            Err(error) => Self { problem: Some(error.to_string()), ..Self::default() },
        };
        Self { path: path.into(), plugin: plugin.map(Into::into), ..document }
    }

    pub(super) fn parse(text: &str) -> Self {
        let text = &*files::decode(text.as_bytes());
        let parts = text.strip_prefix("---").and_then(|rest| rest.split_once("---"));
        let (front_matter, body) = parts
            .filter(|(front, _)| front.trim_start_matches([' ', '\t', '\r']).starts_with('\n'))
            .unwrap_or(("", text));
        Self { front_matter: front_matter.into(), body: body.into(), ..Self::default() }
    }

    /// The words of a key's text or list. The client also loads front matter that is not valid
    /// YAML, so a YAML parser would see too little.
    pub(super) fn words(&self, key: &str) -> Vec<&str> {
        let (mut words, mut is_inside) = (Vec::new(), false);
        for mut line in self.front_matter.lines() {
            if line.starts_with(|c: char| c.is_alphanumeric() || c == '"' || c == '\'') {
                let (name, value) = line.split_once(':').unwrap_or((line, ""));
                is_inside = name.trim_matches([' ', '"', '\'']) == key;
                line = value;
            }
            if is_inside {
                let all = line.split(|c: char| c.is_whitespace() || "[],\"'".contains(c));
                let before_comment = all.take_while(|word| !word.starts_with('#'));
                words.extend(before_comment.filter(|word| word.contains(char::is_alphanumeric)));
            }
        }
        words
    }

    /// The name that its place gives it: that of its folder for `SKILL.md`, else its own.
    pub(super) fn file_name(&self) -> String {
        let name = match self.path.parent() {
            Some(folder) if is_skill_file(&self.path) => folder.file_name(),
            _ => self.path.file_stem(),
        };
        name.unwrap_or_default().to_string_lossy().into()
    }
}

pub(super) fn is_skill_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"))
}
