//! Every public item of the first release, under its path and with its signature. A break fails to
//! compile. Structs may gain fields, and enums variants.
#![allow(clippy::type_complexity, reason = "signatures are written out on purpose")]

use std::{
    borrow::Borrow,
    collections::BTreeMap,
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    num::NonZeroUsize,
    ops::Range,
    path::PathBuf,
    str::FromStr,
};

use jiff::{Timestamp, civil::Date};
use policy_schema::*;
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use ssh_key::{PublicKey, SshSig};

/// Names the type of each public field.
macro_rules! fields {
    ($owner:ty { $($field:ident: $type:ty),+ $(,)? }) => {
        $(let _: fn($owner) -> $type = |owner| owner.$field;)+
    };
}

/// Names the type of each function or constant.
macro_rules! items {
    ($($item:expr => $type:ty;)+) => { $(let _: $type = $item;)+ };
}

/// Names traits that each of the types has.
macro_rules! have {
    ([$($bounds:tt)+] $($type:ty),+) => {{
        fn has<T: $($bounds)+>() {}
        $(has::<$type>();)+
    }};
}

#[test]
fn the_traits() {
    have!([Clone + Debug + Eq + Send + Sync]
        Envelope, Folder, Found, Plan, Signer, State, Trust, Verified);
    have!([Clone + Debug + Eq + Send + Sync + Serialize + DeserializeOwned + JsonSchema]
        Audit, Commands, Example, Expect, GroupName, Host, HostPattern, Mode, Policy, Profile,
        ReadCommand, Settings, Update, Values);
    have!([Clone + Eq + Send + Sync + Error] HostError, ParseError, PlanError, Refusal);
    have!([Copy + Debug + Send + Sync] Layers, Offer);
    have!([Copy + Debug + Eq]
        Commands, Expect, Key, Layer, Mode, Profile, ReadRules, Source, Sourced<bool>, Step);
    have!([Default] Audit, Commands, Folder, Found, Mode, ReadRules, Settings, Values);
    have!([Ord] Commands, GroupName, Host, HostPattern, Layer, Profile, ReadCommand);
    have!([Display] Expect, GroupName, Host, HostPattern, Key, Layer, Profile, ReadCommand, Signer);
    have!([Serialize] Layer, Sourced<bool>);
    have!([Hash] Host);
    have!([Borrow<str>] GroupName);
    have!([FromStr<Err = HostError>] Host, HostPattern);
    have!([FromStr<Err = String>] Key, ReadCommand, Signer);
    have!([TryFrom<String, Error = HostError>] GroupName, Host, HostPattern);
    have!([TryFrom<String, Error = String>] Profile, ReadCommand);
    have!([TryFrom<PublicKey, Error = String>] Signer);
    have!([From<ParseError>] Refusal);
}

#[test]
fn the_settings() {
    fields!(Settings {
        ssh_consent: Option<bool>, ssh_autonomous_hosts: Option<Vec<Host>>,
        ssh_host_groups: BTreeMap<GroupName, Vec<Host>>, ssh_grant_hours: Option<u16>,
        ssh_read_profiles: Option<Vec<Profile>>, ssh_read_commands: Option<Vec<ReadCommand>>,
        ssh_protected_hosts: Vec<HostPattern>, ssh_denied_hosts: Vec<HostPattern>,
    });
    fields!(ParseError { line: usize, span: Range<usize>, message: String });
    fields!(ReadRules<'static> { profiles: &'static [Profile], commands: &'static [ReadCommand] });
    items! {
        GrantHours::MAX => u16;
        Settings::parse => fn(&[u8]) -> Result<Settings, ParseError>;
        Settings::strictest => fn(&[u8]) -> Settings;
        parse_toml::<Settings> => fn(&[u8]) -> Result<Settings, ParseError>;
        closest("a", ["b"]) => Option<&str>;
        Key::as_str => fn(Key) -> &'static str;
        Profile::as_str => fn(Profile) -> &'static str;
        |command| command.words().collect() => fn(&ReadCommand) -> Vec<&str>;
        Host::new => fn(Option<&str>, &str, Option<u16>) -> Result<Host, HostError>;
        Host::user => fn(&Host) -> Option<&str>;
        [Host::name, Host::as_str] => [fn(&Host) -> &str; 2];
        Host::port => fn(&Host) -> Option<u16>;
        GroupName::as_str => fn(&GroupName) -> &str;
        HostPattern::matches => fn(&HostPattern, &str) -> bool;
        HostPattern::literal => fn(&HostPattern) -> Option<&str>;
        HostPattern::as_str => fn(&HostPattern) -> &str;
        [HostError::Malformed, HostError::Wildcard, HostError::Pattern, HostError::Group]
            => [fn(String) -> HostError; 4];
    }
    for (key, name) in [
        (Key::Consent, "ssh_consent"),
        (Key::AutonomousHosts, "ssh_autonomous_hosts"),
        (Key::HostGroups, "ssh_host_groups"),
        (Key::GrantHours, "ssh_grant_hours"),
        (Key::ReadProfiles, "ssh_read_profiles"),
        (Key::ReadCommands, "ssh_read_commands"),
        (Key::ProtectedHosts, "ssh_protected_hosts"),
        (Key::DeniedHosts, "ssh_denied_hosts"),
    ] {
        assert!(key.as_str() == name && Key::ALL.contains(&key), "{name}");
    }
    assert!(Profile::ALL.starts_with(&[Profile::Status, Profile::Logs, Profile::Sudo]));
}

#[test]
fn the_layers() {
    type L = Layers<'static>;
    fields!(Sourced<u8> { value: u8, layer: Layer });
    items! {
        [L::new, L::in_force] => [fn(&'static State, &'static Settings) -> L; 2];
        L::consent => fn(L) -> Sourced<bool>;
        L::grant_hours => fn(L) -> Sourced<GrantHours>;
        L::autonomous_hosts => fn(L) -> Sourced<&'static [Host]>;
        L::read_profiles => fn(L) -> Sourced<&'static [Profile]>;
        L::read_commands => fn(L) -> Sourced<&'static [ReadCommand]>;
        [L::read_rules, L::policy_read_rules] => [fn(L) -> ReadRules<'static>; 2];
        L::pinned => fn(L, Key) -> Option<Layer>;
        L::groups => fn(L) -> BTreeMap<&'static str, Sourced<&'static [Host]>>;
        |layers, name| layers.members(name) => fn(L, &Host) -> &[Host];
        L::autonomous => fn(L, &Host) -> Option<Layer>;
        |l| l.protected_hosts().chain(l.denied_hosts()).collect()
            => fn(L) -> Vec<Sourced<&'static HostPattern>>;
        [L::protecting, L::denying] => [fn(L, &str) -> Option<Layer>; 2];
        |layers, pattern| layers.restricted_members(pattern).collect()
            => fn(L, &HostPattern) -> Vec<&'static Host>;
        Layer::is_policy => fn(Layer) -> bool;
    }
    let layers = [Layer::Failsafe, Layer::Enforced, Layer::User, Layer::Defaults, Layer::BuiltIn];
    assert!(layers.is_sorted());
}

#[test]
fn the_policy() {
    fields!(Policy {
        format: u32, organization: String, serial: u64, name: Option<String>, mode: Mode,
        expires: Option<Date>, enforced: Settings, defaults: Settings, audit: Audit,
        update: Option<Update>, values: Values, examples: Vec<Example>,
    });
    fields!(Audit {
        endpoint: Option<String>, commands: Commands, ca_file: Option<PathBuf>,
        client_cert_file: Option<PathBuf>, client_key_file: Option<PathBuf>,
        headers: BTreeMap<String, String>, headers_file: Option<PathBuf>, proxy: Option<String>,
    });
    fields!(Update { url: String, ca_file: Option<PathBuf>, proxy: Option<String> });
    fields!(Values { enabled: bool });
    fields!(Example { command: String, expect: Expect });
    items! {
        FORMAT => u32;
        MAX_POLICY_BYTES => usize;
        Policy::parse => fn(&[u8]) -> Result<Policy, ParseError>;
        [Policy::is_expired, Policy::expires_soon] => [fn(&Policy, Timestamp) -> bool; 2];
        Policy::title => fn(&Policy) -> String;
        Audit::problems => fn(&Audit) -> Vec<String>;
        Audit::is_private_url => fn(&str) -> bool;
        Update::problems => fn(&Update) -> Vec<(&'static str, String)>;
        [Mode::Enforce, Mode::Observe] => [Mode; 2];
        [Expect::Pass, Expect::Read, Expect::Allowed, Expect::Ask, Expect::Deny] => [Expect; 5];
        State::Unmanaged => State;
        [State::Valid, State::Expired] => [fn(Policy) -> State; 2];
        |problem, last| State::Broken { problem, last } => fn(String, Option<Policy>) -> State;
        State::policy => fn(&State) -> Option<&Policy>;
        State::name => fn(&State) -> &'static str;
        State::problem => fn(&State) -> Option<String>;
        [State::observes, State::allows_values] => [fn(&State) -> bool; 2];
    }
    assert!([Commands::None, Commands::Program, Commands::Masked].is_sorted());
}

#[test]
fn signatures_and_trust() {
    fields!(Envelope { payload: Vec<u8>, signatures: Vec<String> });
    fields!(Trust {
        organization: String, keys: Vec<Signer>, threshold: NonZeroUsize, min_serial: u64,
        name: Option<String>,
    });
    fields!(Verified { policy: Policy });
    items! {
        [MAX_ENVELOPE_BYTES, MAX_SIGNATURES, MAX_TRUST_BYTES] => [usize; 3];
        Envelope::parse => fn(&[u8]) -> Result<Envelope, Refusal>;
        Envelope::to_json => fn(&Envelope) -> String;
        |envelope| envelope.claims().collect() => fn(&Envelope) -> Vec<(Signer, SshSig)>;
        Envelope::holds => fn(&Envelope, &Signer, &SshSig) -> bool;
        Signer::key => fn(&Signer) -> &PublicKey;
        Trust::parse => fn(&[u8]) -> Result<Trust, ParseError>;
        |trust, envelope| trust.signers(envelope).collect()
            => for<'a> fn(&'a Trust, &'a Envelope) -> Vec<&'a Signer>;
        Trust::verify => fn(&Trust, &[u8]) -> Result<Verified, Refusal>;
        Verified::follows => fn(&Verified, &Verified) -> Result<(), Refusal>;
        [Refusal::Unsigned, Refusal::Altered] => [Refusal; 2];
        [Refusal::Malformed, Refusal::Namespace, Refusal::ForeignKey] => [fn(String) -> Refusal; 3];
        Refusal::TooManySignatures => fn(usize) -> Refusal;
        Refusal::Policy => fn(ParseError) -> Refusal;
        Refusal::SerialReused => fn(u64) -> Refusal;
        |found, needed| Refusal::Threshold { found, needed } => fn(usize, usize) -> Refusal;
        |found, trusted| Refusal::Organization { found, trusted } => fn(String, String) -> Refusal;
        |found, trusted| Refusal::Name { found, trusted } => fn(String, String) -> Refusal;
        |serial, min| Refusal::BelowMinimum { serial, min } => fn(u64, u64) -> Refusal;
        |serial, floor| Refusal::Rollback { serial, floor } => fn(u64, u64) -> Refusal;
    }
    assert_eq!(NAMESPACE, "policy@maisecrets");
}

#[test]
fn the_machine_folder() {
    type Bytes = &'static [u8];
    fields!(Folder {
        exposed: Option<String>, trust: Found, policy: Found, accepted: Found, staged: Found,
    });
    fields!(Offer<'static> { signed: Bytes, trust: Option<Bytes>, source: Source });
    fields!(Plan<'static> { policy: Policy, steps: Vec<Step<'static>> });
    items! {
        Folder::assess => fn(&Folder, Timestamp) -> State;
        Folder::plan => for<'a> fn(&'a Folder, Offer<'a>) -> Result<Plan<'a>, PlanError>;
        Found::Missing => Found;
        Found::Unreadable => fn(String) -> Found;
        |bytes, exposed| Found::Read { bytes, exposed } => fn(Vec<u8>, Option<String>) -> Found;
        Found::bytes => fn(&Found) -> Option<&[u8]>;
        Found::guarded => for<'a> fn(&'a Found, &str) -> Result<&'a [u8], String>;
        [Source::Administrator, Source::Bundle, Source::Server] => [Source; 3];
        Step::Write => fn(&'static str, Bytes) -> Step<'static>;
        Step::Remove => fn(&'static str) -> Step<'static>;
        [PlanError::Exposed, PlanError::NoTrust] => [fn(String) -> PlanError; 2];
        PlanError::BadTrust => fn(ParseError) -> PlanError;
        PlanError::Refused => fn(Refusal) -> PlanError;
        |found, ours| PlanError::Renamed { found, ours } => fn(String, String) -> PlanError;
    }
    assert_eq!(
        [Folder::TRUST, Folder::POLICY, Folder::ACCEPTED, Folder::STAGED],
        ["trust.toml", "policy.signed.json", "policy.accepted.json", "policy.staged.json"]
    );
}
