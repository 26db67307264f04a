//! Where the machine's and the user's files live.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use directories::BaseDirs;
use shell::paths;

/// No environment variable moves it: a project's settings can change the hook's environment.
const MACHINE_DIR: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/maisecrets"
} else if cfg!(windows) {
    r"C:\Program Files\maisecrets"
} else {
    "/etc/maisecrets"
};

/// Nothing can be read or created below it.
const NO_HOME: &str = "/dev/null";

/// The folder options that every command takes.
#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Folders")]
pub struct Options {
    /// The folder with the trust file and the signed policy
    #[arg(long, global = true, value_name = "DIR")]
    pub machine_dir: Option<PathBuf>,
    /// The folder with settings.toml and all state
    #[arg(long, global = true, value_name = "DIR")]
    pub user_dir: Option<PathBuf>,
}

/// The folders in use, as absolute paths.
#[derive(Clone, Debug)]
pub struct Dirs {
    pub machine: PathBuf,
    pub user: PathBuf,
    pub home: PathBuf,
    /// The running `maisecrets`. Without it we start no process of our own.
    pub program: Option<PathBuf>,
}

impl Dirs {
    pub fn find(options: Options) -> Result<Self> {
        ensure!(
            options.user_dir.is_some() || BaseDirs::new().is_some(),
            "cannot find the home folder; set HOME"
        );
        Self::find_or_do_without(options)
    }

    /// For the hook, which must also serve a process without a home folder, as in some containers.
    pub fn find_or_do_without(options: Options) -> Result<Self> {
        let base = BaseDirs::new();
        let home = base.as_ref().map_or(Path::new(NO_HOME), BaseDirs::home_dir);
        let config = base.as_ref().map_or(home, BaseDirs::config_local_dir);
        let user = options.user_dir.unwrap_or_else(|| config.join("maisecrets"));
        let machine = options.machine_dir.unwrap_or_else(|| MACHINE_DIR.into());
        Ok(Self {
            machine: std::path::absolute(machine)?,
            user: std::path::absolute(user)?,
            home: home.to_owned(),
            program: std::env::current_exe().ok(),
        })
    }

    /// A path as a tool or a program would find it from a folder.
    pub fn locate(&self, cwd: &Path, path: &Path) -> PathBuf {
        let (cwd, path) = (paths::native(cwd), paths::native(path));
        path.strip_prefix("~").map_or_else(|_| cwd.join(&path), |rest| self.home.join(rest))
    }

    /// Whether `--machine-dir` chose another folder, whose files may belong to the calling user.
    pub fn machine_is_moved(&self) -> bool {
        self.machine != Path::new(MACHINE_DIR)
    }
}

/// The gate's links, scripts and journals. A client's sandbox may read it.
pub fn gate_folder(user_dir: &Path) -> PathBuf {
    user_dir.join("gate")
}
