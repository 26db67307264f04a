//! Signed files in a machine folder: what is refused, what a fault leaves, and how installs go.
#![allow(clippy::unwrap_used, clippy::panic, clippy::indexing_slicing)]

use jiff::Timestamp;
use policy_schema::{
    Envelope, Folder, Found, Layers, NAMESPACE, Offer, PlanError, Refusal, Settings, Source, State,
    Step, Trust,
};
use proptest::{prelude::*, test_runner::RngSeed};
use ssh_key::{HashAlg, LineEnding, PrivateKey, private::Ed25519Keypair};

fn key(number: u8) -> PrivateKey {
    PrivateKey::new(Ed25519Keypair::from_seed(&[number; 32]).into(), "").unwrap()
}

fn trust(keys: &[u8], rest: &str) -> Vec<u8> {
    let keys: Vec<_> = keys.iter().map(|&k| key(k).public_key().to_openssh().unwrap()).collect();
    format!("organization = 'example'\nkeys = {keys:?}\n{rest}").into()
}

fn policy(serial: u64, rest: &str) -> String {
    format!(
        "format = 1\norganization = 'example'\nserial = {serial}\n{rest}\n[enforced]\n\
         ssh_autonomous_hosts = ['ops1']\nssh_denied_hosts = ['vault1']\n"
    )
}

fn envelope(text: &str, keys: &[u8], namespace: &str) -> Envelope {
    let sign = |&k| key(k).sign(namespace, HashAlg::Sha512, text.as_bytes()).unwrap();
    let signatures = keys.iter().map(|k| sign(k).to_pem(LineEnding::LF).unwrap()).collect();
    Envelope { payload: text.into(), signatures }
}

fn signed(text: &str, keys: &[u8]) -> Vec<u8> {
    envelope(text, keys, NAMESPACE).to_json().into()
}

fn file(bytes: impl Into<Vec<u8>>) -> Found {
    Found::Read { bytes: bytes.into(), exposed: None }
}

/// The folder before an install, and after each of its steps.
fn stages(folder: &Folder, offer: Offer<'_>) -> Result<Vec<Folder>, PlanError> {
    let mut stages = vec![folder.clone()];
    for step in folder.plan(offer)?.steps {
        let mut next = stages.last().unwrap().clone();
        let (name, found) = match step {
            Step::Write(name, bytes) => (name, file(bytes)),
            Step::Remove(name) => (name, Found::Missing),
        };
        *match name {
            Folder::TRUST => &mut next.trust,
            Folder::POLICY => &mut next.policy,
            Folder::ACCEPTED => &mut next.accepted,
            Folder::STAGED => &mut next.staged,
            _ => panic!("{name}"),
        } = found;
        stages.push(next);
    }
    Ok(stages)
}

fn install(folder: &Folder, signed: &[u8], trust: Option<&[u8]>) -> Result<Folder, PlanError> {
    Ok(stages(folder, Offer { signed, trust, source: Source::Administrator })?.pop().unwrap())
}

/// Serial 5, under two of the keys 1 and 2.
fn managed() -> Folder {
    let trust = trust(&[1, 2], "threshold = 2");
    install(&Folder::default(), &signed(&policy(5, ""), &[1, 2]), Some(&trust)).unwrap()
}

fn state(folder: &Folder) -> State {
    folder.assess("2027-01-01T00:00:00Z".parse::<Timestamp>().unwrap())
}

#[track_caller]
fn assert_fails_safe(folder: &Folder, cause: &str) {
    let state = state(folder);
    let problem = state.problem().unwrap();
    assert!(problem.contains(cause), "{problem}");
    let user = b"ssh_consent = false\nssh_autonomous_hosts = ['a']\nssh_read_commands = ['rm']";
    let user = Settings::parse(user).unwrap();
    let layers = Layers::in_force(&state, &user);
    assert!(layers.consent().value, "{problem}");
    assert_eq!(layers.autonomous_hosts().value, [], "{problem}");
    assert_eq!(layers.read_commands().value, [], "{problem}");
    assert!(layers.denying("vault1").is_some(), "{problem}");
}

#[test]
fn a_change_to_any_byte_of_the_payload_fails_safe() {
    let (mut folder, whole) = (managed(), envelope(&policy(5, ""), &[1, 2], NAMESPACE));
    for at in 0..whole.payload.len() {
        let mut altered = whole.clone();
        altered.payload[at] ^= 1 << (at % 8);
        folder.policy = file(altered.to_json());
        assert_fails_safe(&folder, "altered after signing");
    }
}

#[test]
fn a_file_cut_at_any_byte_fails_safe() {
    let mut folder = managed();
    let whole = folder.policy.bytes().unwrap().trim_ascii().to_vec();
    for end in 0..whole.len() {
        folder.policy = file(&whole[..end]);
        assert_fails_safe(&folder, "cut short");
    }
}

#[test]
fn a_file_that_is_refused_at_install_fails_safe_when_copied_in() {
    let next = policy(6, "mode = 'observe'");
    for (signed, cause) in [
        (signed(&next, &[]), "no readable ed25519 signature"),
        (signed(&next, &[1, 1]), "1 of the 2 different"),
        (signed(&next, &[1, 3]), "1 of the 2 different"),
        (signed(&next, &[3, 4]), "not in the trust file"),
        (envelope(&next, &[1, 2], "git").to_json().into(), "namespace \"git\""),
        (signed(&next.replace("example", "other"), &[1, 2]), "organization \"other\""),
        (signed(&policy(4, ""), &[1, 2]), "rollback"),
        (signed(&policy(5, "# another"), &[1, 2]), "needs a higher serial"),
        (signed(&policy(6, "new_key = 1"), &[1, 2]), "unknown key `new_key`"),
        (signed(&next.replace("format = 1", "format = 2"), &[1, 2]), "upgrade maisecrets"),
        (signed(&next, &[1; 33]), "the limit is 32"),
    ] {
        let refusal = install(&managed(), &signed, None).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
        let broken = Folder { policy: file(signed), ..managed() };
        assert_fails_safe(&broken, cause);
        assert_eq!(install(&broken, managed().policy.bytes().unwrap(), None), Ok(managed()));
    }
}

#[test]
fn a_missing_or_exposed_file_fails_safe() {
    let expose = |found: Found| Found::Read {
        bytes: found.bytes().unwrap().into(),
        exposed: Some("its mode is 666".into()),
    };
    for (folder, cause) in [
        (Folder { policy: Found::Missing, ..managed() }, "policy.signed.json is missing"),
        (Folder { trust: Found::Missing, ..managed() }, "trust.toml is missing"),
        (Folder { trust: file("keys = "), ..managed() }, "trust.toml, line 1"),
        (Folder { trust: file(trust(&[3], "")), ..managed() }, "not in the trust file"),
        (Folder { trust: file(trust(&[1], "min_serial = 6")), ..managed() }, "min_serial 6"),
        (Folder { trust: file(trust(&[1], "name = 'a'")), ..managed() }, "takes only \"a\""),
        (Folder { policy: expose(managed().policy), ..managed() }, "signed.json is writable"),
        (Folder { trust: expose(managed().trust), ..managed() }, "trust.toml is writable"),
        (Folder { accepted: expose(managed().accepted), ..managed() }, "accepted.json is writable"),
        (Folder { exposed: Some("its mode is 777".into()), ..managed() }, "folder is writable"),
    ] {
        assert_fails_safe(&folder, cause);
    }
    let expired = signed(&policy(6, "expires = 2026-12-31\nmode = 'observe'"), &[1, 2]);
    assert_fails_safe(&install(&managed(), &expired, None).unwrap(), "expired on 2026-12-31");
}

#[test]
fn one_key_counts_once_and_a_weak_one_never() {
    let error = Trust::parse(&trust(&[1, 1], "threshold = 2")).unwrap_err();
    assert_eq!(error.line, 3);
    let identity =
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";
    let error = Trust::parse(format!("organization = 'a'\nkeys = ['{identity}']").as_bytes());
    assert!(error.unwrap_err().message.contains("weak"));
}

#[test]
fn a_bundle_keeps_a_newer_policy_and_a_server_cannot_rename_one() {
    let folder = managed();
    let older = signed(&policy(4, ""), &[1, 2]);
    let plan = folder.plan(Offer { signed: &older, trust: None, source: Source::Bundle }).unwrap();
    assert_eq!((plan.policy.serial, plan.steps), (5, vec![]));

    let other = signed(&policy(1, "name = 'lab'"), &[1, 2]);
    let offer = Offer { signed: &other, trust: None, source: Source::Server };
    assert!(matches!(folder.plan(offer), Err(PlanError::Renamed { .. })));
    assert_eq!(state(&install(&folder, &other, None).unwrap()).policy().unwrap().serial, 1);
}

#[test]
fn revoking_a_key_frees_the_serials_that_it_used_up() {
    let stolen = signed(&policy(999, ""), &[1]);
    let folder = install(&Folder::default(), &stolen, Some(&trust(&[1, 2], ""))).unwrap();
    let ours = signed(&policy(6, ""), &[2]);
    let rollback = PlanError::Refused(Refusal::Rollback { serial: 6, floor: 999 });
    assert_eq!(install(&folder, &ours, None), Err(rollback));
    let folder = install(&folder, &ours, Some(&trust(&[2], ""))).unwrap();
    assert!(matches!(state(&folder), State::Valid(policy) if policy.serial == 6));
}

/// A policy and a trust file, as an MDM holds them.
#[derive(Clone)]
struct Bundle {
    signed: Vec<u8>,
    trust: Vec<u8>,
}

impl Bundle {
    fn new(key: u8, min_serial: u64, serial: u64, rest: &str) -> Self {
        let trust = trust(&[key], &format!("min_serial = {min_serial}"));
        Self { signed: signed(&policy(serial, rest), &[key]), trust }
    }

    fn offer(&self) -> Offer<'_> {
        Offer { signed: &self.signed, trust: Some(&self.trust), source: Source::Bundle }
    }

    fn run(&self, folder: &Folder) -> Folder {
        stages(folder, self.offer()).unwrap().pop().unwrap()
    }

    fn on_a_new_machine(&self) -> Folder {
        self.run(&Folder::default())
    }
}

#[test]
fn a_lower_min_serial_never_replaces_the_trust_file() {
    let rotated = Bundle::new(2, 6, 6, "").on_a_new_machine();
    for old in [
        Bundle::new(1, 0, 1, "mode = 'observe'"),
        Bundle::new(1, 5, 999, ""),
        Bundle::new(1, 0, 1, "name = 'lab'"),
        Bundle::new(2, 0, 7, "name = 'lab'"),
        Bundle::new(2, 0, 6, "# another"),
    ] {
        let plan = rotated.plan(old.offer()).unwrap();
        assert_eq!((plan.policy.serial, plan.steps), (6, vec![]));
    }
    // The machine's own keys vouch for this policy, so it needs no trust file.
    let updated = Bundle::new(2, 0, 7, "").run(&rotated);
    assert_eq!(updated, Bundle::new(2, 6, 7, "").on_a_new_machine());

    let old = Bundle::new(1, 0, 1, "");
    assert_eq!(install(&rotated, &old.signed, Some(&old.trust)), Ok(old.on_a_new_machine()));
    assert!(rotated.plan(Bundle { signed: b"{".into(), ..old }.offer()).is_err());
}

#[test]
fn an_equal_min_serial_needs_a_policy_that_is_not_older() {
    let folder = Bundle::new(2, 0, 6, "").on_a_new_machine();
    assert_eq!(Bundle::new(1, 0, 5, "").run(&folder), folder);
    // Serials of different names do not compare, so a bundle can move a machine to another ring.
    for (serial, rest) in [(6, ""), (7, ""), (1, "name = 'lab'")] {
        let bundle = Bundle::new(1, 0, serial, rest);
        assert_eq!(bundle.run(&folder), bundle.on_a_new_machine());
    }
}

#[test]
fn a_key_that_was_revoked_without_a_new_serial_stays_revoked() {
    let revoking = Bundle::new(1, 0, 1, "");
    let old = Bundle { trust: trust(&[1, 2], ""), ..revoking.clone() };
    let mended = revoking.run(&old.on_a_new_machine());
    assert_eq!(mended, revoking.on_a_new_machine());
    assert_eq!(old.run(&mended), mended);
}

#[test]
fn a_higher_min_serial_beats_a_thiefs_serial_wherever_its_install_stops() {
    let (old, revoking) = (Bundle::new(1, 0, 1, ""), Bundle::new(2, 6, 6, ""));
    let robbed = install(&old.on_a_new_machine(), &signed(&policy(999, ""), &[1]), None).unwrap();
    let mended = revoking.on_a_new_machine();
    for stage in stages(&robbed, revoking.offer()).unwrap() {
        assert_eq!(revoking.run(&stage), mended);
        let expected = if stage.trust == mended.trust { &mended } else { &robbed };
        assert_eq!(&old.run(&stage), expected);
    }
}

#[test]
fn a_higher_min_serial_is_installed_though_its_serial_is_taken() {
    let folder = Bundle::new(1, 0, 6, "").on_a_new_machine();
    let raised = Bundle::new(1, 6, 6, "# another").run(&folder);
    assert_eq!(raised, Bundle::new(1, 6, 6, "").on_a_new_machine());
}

#[test]
fn an_old_bundle_mends_a_machine_only_from_what_its_keys_take() {
    let old = Bundle::new(1, 0, 1, "");
    for damage in [Found::Missing, file("{"), file(old.signed.clone())] {
        for min_serial in [0, 6] {
            let rotated = Bundle::new(2, min_serial, 6, "").on_a_new_machine();
            assert_eq!(old.run(&Folder { policy: damage.clone(), ..rotated.clone() }), rotated);
            assert_eq!(old.run(&Folder { accepted: damage.clone(), ..rotated.clone() }), rotated);
        }
        let current = Bundle::new(2, 6, 6, "");
        let lost =
            Folder { policy: damage.clone(), accepted: damage, ..current.on_a_new_machine() };
        assert!(matches!(lost.plan(old.offer()), Err(PlanError::Refused(Refusal::ForeignKey(_)))));
        assert_eq!(current.run(&lost), current.on_a_new_machine());
    }
}

#[test]
fn a_trust_file_that_others_can_write_holds_no_bundle_back() {
    let bundle = Bundle::new(1, 0, 1, "");
    let bytes = trust(&[3], "min_serial = 999");
    let planted = Found::Read { bytes, exposed: Some("its mode is 666".into()) };
    let folder = bundle.on_a_new_machine();
    assert_eq!(bundle.run(&Folder { trust: planted, ..folder.clone() }), folder);
}

#[test]
fn the_stored_samples_open() {
    let folder = Folder {
        trust: file(*include_bytes!("../../tests/formats/trust-1.toml")),
        policy: file(*include_bytes!("../../tests/formats/policy-1.signed.json")),
        ..Folder::default()
    };
    let State::Valid(policy) = state(&folder) else { panic!("{:?}", state(&folder)) };
    let expected = serde_json::json!({
        "format": 1, "organization": "example", "serial": 7, "name": "engineering", "mode": "enforce",
        "enforced": {
            "ssh_consent": true, "ssh_autonomous_hosts": ["lab"],
            "ssh_host_groups": {"lab": ["ops1", "ops2"]}, "ssh_grant_hours": 4,
            "ssh_protected_hosts": ["prod-*"],
            "ssh_denied_hosts": ["vault1", "vault1.example.com", "192.0.2.10"],
        },
        "defaults": {"ssh_read_profiles": ["status", "logs"], "ssh_read_commands": ["appctl status"]},
        "audit": {"endpoint": "https://otel.example.com/v1/logs", "commands": "masked", "input": false},
        "update": {"url": "https://policy.example.com/engineering/policy.signed.json"},
        "values": {"enabled": true},
        "examples": [
            {"command": "ssh prod-db1 systemctl status postgresql", "expect": "read"},
            {"command": "ssh prod-db1 reboot", "expect": "ask"},
            {"command": "scp build.tar ops1:/tmp/", "expect": "allowed"},
            {"command": "ssh root@VAULT1 uptime", "expect": "deny"},
        ],
    });
    assert_eq!(without_unset(serde_json::json!(policy)), expected);

    let keys = [
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAOZVV+q3tdVvn4ve/U+1eNyEM8ihxmLCHkq5DZcsELc",
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIH3uGZAiNOl2iiV02/0kyz4BxeGLa6CYJqgauWO1B0lz",
    ];
    let expected = policy_schema::Trust {
        organization: "example".into(),
        keys: keys.map(|line| line.parse().unwrap()).into(),
        threshold: 2.try_into().unwrap(),
        min_serial: 0,
        name: None,
    };
    assert_eq!(policy_schema::Trust::parse(folder.trust.bytes().unwrap()), Ok(expected));
}

/// Leaves out what is null or empty, as the keys that later releases add will be.
fn without_unset(mut value: serde_json::Value) -> serde_json::Value {
    let unset = [serde_json::Value::Null, serde_json::json!([]), serde_json::json!({})];
    if let Some(object) = value.as_object_mut() {
        object.retain(|_, inner| !unset.contains(inner));
        object.values_mut().for_each(|inner| *inner = without_unset(inner.take()));
    }
    for item in value.as_array_mut().into_iter().flatten() {
        *item = without_unset(item.take());
    }
    value
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    /// Each install may change the key, and may be cut off after any step.
    #[test]
    fn installs_that_stop_anywhere_leave_the_old_policy_or_the_new(
        installs in proptest::collection::vec((1..4u8, 1..5u64, any::<bool>(), 0..7usize), 1..7),
    ) {
        let mut folder = Folder::default();
        for (key, serial, with_trust, stop) in installs {
            let (signed, trust) = (signed(&policy(serial, ""), &[key]), trust(&[key], ""));
            let trust = with_trust.then_some(trust.as_slice());
            let offer = Offer { signed: &signed, trust, source: Source::Administrator };
            let Ok(stages) = stages(&folder, offer) else { continue };
            let last = stages.last().unwrap();
            let (old, new) = (state(&folder), state(last));
            prop_assert!(matches!(&new, State::Valid(policy) if policy.serial == serial));
            prop_assert_eq!(last.plan(offer).unwrap().steps, []);
            for stage in &stages {
                prop_assert!([&old, &new].contains(&&state(stage)), "{:?}", state(stage));
            }
            folder = stages[stop.min(stages.len() - 1)].clone();
        }
    }
}

/// What happens in the life of a machine.
#[derive(Clone, Debug)]
enum Happening {
    /// The next policy is signed, and a bundle is made of it.
    Publish,
    /// As `Publish`, with a new key and `min_serial` raised to the new serial.
    Rotate,
    /// The MDM runs any bundle that was ever made.
    RunBundle(prop::sample::Index),
    /// The server offers any policy that was ever signed.
    Update(prop::sample::Index),
    /// The policy is damaged, and its accepted copy is not.
    Damage,
}

fn happening() -> impl Strategy<Value = Happening> {
    prop_oneof![
        2 => Just(Happening::Publish),
        2 => Just(Happening::Rotate),
        5 => any::<prop::sample::Index>().prop_map(Happening::RunBundle),
        2 => any::<prop::sample::Index>().prop_map(Happening::Update),
        1 => Just(Happening::Damage),
    ]
}

/// The machine's `min_serial` and serial.
fn progress(folder: &Folder) -> (u64, u64) {
    let trust = Trust::parse(folder.trust.bytes().unwrap()).unwrap();
    (trust.min_serial, state(folder).policy().unwrap().serial)
}

/// The bundle of a serial. Each key has the number of the serial that brought it in, which is its
/// trust file's `min_serial`. Old keys sign too, until the machine has left them behind.
fn publish(keys: &[u8], serial: usize, folder: &Folder) -> Bundle {
    let oldest = progress(folder).0;
    let signers: Vec<_> = keys.iter().copied().filter(|&key| u64::from(key) >= oldest).collect();
    let newest = *keys.last().unwrap();
    let trust = trust(&[newest], &format!("min_serial = {newest}"));
    Bundle { signed: signed(&policy(serial as u64, ""), &signers), trust }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 48, ..ProptestConfig::default() })]

    /// Each install may be cut off after any step.
    #[test]
    fn a_machine_never_goes_back_and_updates_keep_working(
        life in proptest::collection::vec((happening(), 0..12usize), 1..16),
    ) {
        let (mut keys, mut bundles) = (vec![1], vec![Bundle::new(1, 1, 1, "")]);
        let mut folder = bundles[0].on_a_new_machine();
        for (happening, stop) in life {
            let offer = match happening {
                Happening::Publish | Happening::Rotate => {
                    let serial = bundles.len() + 1;
                    if matches!(happening, Happening::Rotate) {
                        keys.push(serial.try_into().unwrap());
                    }
                    bundles.push(publish(&keys, serial, &folder));
                    continue;
                }
                Happening::Damage => {
                    if folder.accepted == folder.policy && folder.staged == Found::Missing {
                        folder.policy = file("{");
                    }
                    continue;
                }
                Happening::RunBundle(which) => which.get(&bundles).offer(),
                Happening::Update(which) => {
                    Offer { trust: None, source: Source::Server, ..which.get(&bundles).offer() }
                }
            };
            let Ok(stages) = stages(&folder, offer) else {
                prop_assert_eq!(offer.source, Source::Server);
                continue;
            };
            for pair in stages.windows(2) {
                let (before, after) = (progress(&pair[0]), progress(&pair[1]));
                prop_assert!(after.0 >= before.0 && after.1 >= before.1, "{before:?} {after:?}");
            }
            let last = stages.last().unwrap();
            prop_assert!(matches!(state(last), State::Valid(_)));
            prop_assert_eq!(last.plan(offer).unwrap().steps, []);
            folder = stages[stop.min(stages.len() - 1)].clone();
        }

        let newest = bundles.last().unwrap();
        let update = Offer { trust: None, source: Source::Server, ..newest.offer() };
        let updated = stages(&folder, update).unwrap().pop().unwrap();
        prop_assert_eq!(progress(&updated).1, bundles.len() as u64);
        prop_assert_eq!(newest.run(&folder), newest.on_a_new_machine());
    }
}
