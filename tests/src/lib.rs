//! A private world in which a test runs our binaries against real clients and a real sshd.
//!
//! ```no_run
//! use maisecrets_tests::{Step, world};
//!
//! world(|w| {
//!     let server = w.sshd();
//!     w.sh("maisecrets install && maisecrets settings ssh_consent on").ok();
//!     let task = w.model.task([Step::shell("ssh web1 uptime"), Step::shell("ssh web1 touch x")]);
//!     w.claude().headless(&task.prompt).ok();
//!     assert_eq!(server.commands("web1"), ["uptime"]);
//! });
//! ```
#![cfg(unix)]

mod client;
mod desktop;
mod folders;
mod host;
mod limits;
mod model;
mod records;
mod run;
mod server;
mod terminal;
mod wire;
mod world;

pub use client::Client;
pub use desktop::{DISPLAY, Desktop, Dialog};
pub use folders::{Folders, shell_event};
pub use host::{Host, Turn};
pub use limits::large_lines;
pub use model::{Model, Step, Task};
pub use run::{Background, Ran, Run, eventually, wait_until};
pub use server::{HOSTS, Login, Server};
pub use terminal::Terminal;
pub use world::{HOME, PROJECT, TOOLS, UID, USER_DIR, World, binary, checkout, world};
