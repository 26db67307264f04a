//! No Makefile, justfile or package.json panics or hangs the readers of recipes.
#![no_main]

use std::path::{Path, PathBuf};

use judge::Intent;
use shell::{Context, Files};
use maisecrets_fuzz::NoClock;

const PROJECT: &str = "/project";

/// A project with this one file.
struct Project<'a> {
    name: &'a str,
    text: &'a str,
}

impl Files for Project<'_> {
    fn text(&self, path: &Path, wanted: &dyn Fn(&[u8]) -> bool) -> Option<String> {
        let is_ours = path == Path::new(PROJECT).join(self.name);
        (is_ours && wanted(self.text.as_bytes())).then(|| self.text.into())
    }

    fn list(&self, folder: &Path) -> Option<Vec<String>> {
        (folder == Path::new(PROJECT)).then(|| vec![self.name.into()])
    }

    fn is_folder(&self, path: &Path) -> bool {
        Path::new(PROJECT).starts_with(path)
    }

    fn real(&self, path: &Path) -> Option<PathBuf> {
        Path::new(PROJECT).join(self.name).starts_with(path).then(|| path.into())
    }

    fn search_path(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    for (name, line) in [
        ("Makefile", "make; make deploy"),
        ("justfile", "just; just deploy web1"),
        ("package.json", "npm run deploy"),
    ] {
        let files = &Project { name, text };
        let context = Context { cwd: Path::new(PROJECT), files, ..Context::nowhere(&NoClock) };
        Intent::of_line(line, &context);
    }
});
