//! The settings, hosts and signed policy of maisecrets, and how their layers combine. No I/O.
#![forbid(unsafe_code)]

mod address;
mod audit;
mod denied;
mod envelope;
mod folder;
mod format;
mod host;
mod layers;
mod named_file;
mod origin;
mod pattern;
mod permission;
mod plan;
mod policy;
mod reads;
mod refusal;
mod section;
mod settings;
mod settings_file;
mod signer;
mod spelling;
mod state;
mod text;
mod trust;

pub use audit::{Audit, AuditProblem, Commands};
pub use denied::DeniedCommand;
pub use envelope::{Envelope, MAX_ENVELOPE_BYTES};
pub use folder::{Folder, Found};
pub use format::{FORMAT, MAX_SIGNATURES, NAMESPACE};
pub use host::{GroupName, Host, HostError};
pub use layers::Layers;
pub use named_file::{MAX_NAMED_FILE_BYTES, NamedFile};
pub use origin::{Layer, Origin, Sourced};
pub use pattern::HostPattern;
pub use plan::{Offer, Plan, PlanError, Source, Step};
pub use policy::{Example, Expect, MAX_POLICY_BYTES, Mode, Policy, Update, Values};
pub use reads::{Profile, ReadCommand, ReadPath, ReadRules};
pub use refusal::Refusal;
pub use section::{Circumstances, Label, LabelsFile, Section, in_utc};
pub use settings::{Effective, Form, GrantHours, ItemForm, Key, Settings};
pub use signer::Signer;
pub use spelling::closest;
pub use state::State;
pub use text::{ParseError, parse_toml};
pub use trust::{MAX_TRUST_BYTES, Trust, Verified};
