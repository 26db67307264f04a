//! The built binaries against real clients, sshd and a collector. `tests/run` runs them all.
#![cfg(unix)]

mod audit;
mod bundle;
mod claude_code;
mod codex;
mod codex_retries;
mod consent;
mod copilot;
mod doctor;
mod formats;
#[macro_use]
mod gate;
mod gate_shells;
mod gate_ssh_config;
mod gemini;
mod harness;
mod hook;
mod hosts;
mod install;
mod manual;
mod mcp;
mod other_hooks;
mod packages;
mod policy;
mod policy_update;
mod reads;
mod recipes;
mod replay;
mod scenarios;
mod skills;
mod upgrade;
mod values;
mod windows;
