//! What the unit tests share.

use std::{fs, path::PathBuf};

use proptest::test_runner::{Config, RngSeed};

use crate::{dirs::Dirs, files};

/// A home folder with a project, and a machine without a policy.
pub struct Home {
    pub dirs: Dirs,
    pub project: PathBuf,
    _root: tempfile::TempDir,
}

impl Home {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = files::real(root.path()).join("home");
        let dirs = Dirs {
            machine: home.with_file_name("machine"),
            user: home.join(".config/maisecrets"),
            home,
            program: None,
        };
        let project = dirs.home.join("project");
        fs::create_dir_all(&project).unwrap();
        Self { dirs, project, _root: root }
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) -> PathBuf {
        let path = self.dirs.home.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    pub fn settings(&self, text: &str) {
        self.write(".config/maisecrets/settings.toml", text);
    }
}

/// The same cases on every run. `PROPTEST_CASES` sets their number.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
