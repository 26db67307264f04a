//! The policy's `[audit]` table: where records go and what they may hold.

use std::{collections::BTreeMap, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where records go. Without an endpoint nothing leaves the machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Audit {
    /// The OTLP/HTTP logs URL. It must be HTTPS, except on loopback.
    pub endpoint: Option<String>,
    /// How much of a command a record keeps.
    pub commands: Commands,
    /// A PEM file of further root certificates.
    pub ca_file: Option<PathBuf>,
    /// A PEM file with the client's certificate chain.
    pub client_cert_file: Option<PathBuf>,
    /// A PEM file with that certificate's PKCS #8 key.
    pub client_key_file: Option<PathBuf>,
    /// Headers for every request.
    pub headers: BTreeMap<String, String>,
    /// A file of `Name: value` lines, for a token that must not stand in the policy.
    pub headers_file: Option<PathBuf>,
    /// The URL of an HTTP proxy.
    pub proxy: Option<String>,
}

/// How much of a command a record keeps.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Commands {
    /// No command at all.
    None,
    /// Only the program and its hosts.
    Program,
    /// The command with its secrets masked.
    #[default]
    Masked,
}
