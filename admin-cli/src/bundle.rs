//! `maisecrets-admin bundle`

mod shipped;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, bail};
use base64::{Engine, engine::general_purpose::STANDARD};
use clients::{Client, System, managed_settings};
use policy_schema::Label;
use shipped::Shipped;

use crate::{diff, files, verify};

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("templates/bundle/", $name))
    };
}

const ROLE: &str = "ansible/roles/maisecrets";
const EXECUTABLE: u32 = 0o755;
const OWNER_ONLY: u32 = 0o700;

/// Each system's folder for settings, and where its package puts the binary.
const SYSTEMS: [(System, &str, &str); 3] = [
    (System::Linux, "linux", "/usr/bin/maisecrets"),
    (System::MacOs, "macos", "/opt/maisecrets/bin/maisecrets"),
    (System::Windows, "windows", r"C:\Program Files\maisecrets\maisecrets.exe"),
];

const TEMPLATES: [(System, &str, &str); 11] = [
    (System::Linux, "README.md", template!("README.md")),
    (System::Linux, "ansible/playbook.yml", template!("ansible/playbook.yml")),
    (
        System::Linux,
        "ansible/roles/maisecrets/defaults/main.yml",
        template!("ansible/defaults.yml"),
    ),
    (System::Linux, "ansible/roles/maisecrets/tasks/main.yml", template!("ansible/tasks.yml")),
    (System::Linux, "ansible/roles/maisecrets/files/off.sh", template!("off.sh")),
    (System::MacOs, "jamf/install.sh", template!("jamf/install.sh")),
    (System::MacOs, "jamf/extension-attribute.sh", template!("jamf/extension-attribute.sh")),
    (System::MacOs, "jamf/off.sh", template!("off.sh")),
    (System::Windows, "intune/install.ps1", template!("intune/install.ps1")),
    (System::Windows, "intune/detect.ps1", template!("intune/detect.ps1")),
    (System::Windows, "intune/off.ps1", template!("intune/off.ps1")),
];

/// Write all that Jamf, Intune or Ansible needs to roll out a policy
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  \
    maisecrets-admin bundle --policy policy.signed.json --trust trust.toml --out bundle")]
pub(crate) struct Args {
    /// The signed policy
    #[arg(long, value_name = "FILE")]
    policy: PathBuf,
    /// The trust file
    #[arg(long, value_name = "TRUST")]
    trust: PathBuf,
    /// The folder to write. An earlier bundle's files are replaced, and no others
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Switch off all hooks of users and projects, so that none can answer our question or change
    /// a command after us [default: each machine keeps its choice]
    #[arg(long, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    only_managed_hooks: Option<bool>,
    /// The labels of the machines that get this bundle. Give it several times, or a list with
    /// commas [default: each machine keeps its labels]
    #[arg(long = "label", value_name = "LABEL", value_delimiter = ',')]
    labels: Vec<Label>,
    /// Take the labels of those machines away
    #[arg(long, conflicts_with = "labels")]
    no_labels: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let (trusted, trust) = files::read_trust(&args.trust)?;
    let (policy, signed) = verify::valid(&args.policy, &trusted)?;
    let earlier_trust = args.out.join(format!("{ROLE}/files/trust.toml"));
    if let Ok((earlier, _)) = files::read_trust(&earlier_trust)
        && (&earlier.organization, &earlier.name) == (&trusted.organization, &trusted.name)
        && let Some(fault) = diff::trust::fault(&earlier, &trusted)
    {
        bail!("{} cannot follow {}. {fault}", args.trust.display(), earlier_trust.display());
    }
    let shipped = Shipped::beside(&args.policy, &policy)?;
    let contents = contents(&signed, &trust, &shipped, policy.serial, &args)?;
    if !args.out.join(ROLE).is_dir() {
        contents.iter().try_for_each(|(name, _)| files::ensure_absent(&args.out.join(name)))?;
    }
    for (name, bytes) in contents {
        let mode = if name.ends_with(".sh") { EXECUTABLE } else { files::PUBLIC };
        let mode = if shipped.holds_a_secret() { mode & OWNER_ONLY } else { mode };
        files::replace(&args.out.join(name), &bytes, mode)?;
    }
    say!("Wrote the bundle for {}", policy.title());
    for note in &shipped.notes {
        say!("{note}");
    }
    if shipped.holds_a_secret() {
        say!("The bundle holds a credential for the collector, so only you can read its files");
    }
    let named = || policy.sections.iter().flat_map(|section| section.labels.iter().flatten());
    for label in args.labels.iter().filter(|label| named().all(|named| named != *label)) {
        say!("No section of this policy names the label {label}.");
    }
    say!("Start with {}", args.out.join("README.md").display());
    Ok(ExitCode::SUCCESS)
}

/// Each file's path and bytes. An organization's own text reaches a script only as base64.
fn contents(
    signed: &[u8],
    trust: &[u8],
    shipped: &Shipped,
    serial: u64,
    args: &Args,
) -> Result<Vec<(String, Vec<u8>)>> {
    let only_managed_hooks = args.only_managed_hooks;
    // A label is plain enough for a script.
    let labels = judge::text::join(&args.labels, ",");
    let (label_option, label_list) = match (args.no_labels, labels.is_empty()) {
        (true, _) => ("--no-labels".into(), "[]".into()),
        (false, true) => (String::new(), "null".into()),
        (false, false) => (format!("--label={labels}"), serde_json::to_string(&args.labels)?),
    };
    let mut contents = vec![
        (format!("{ROLE}/files/policy.signed.json"), signed.to_vec()),
        (format!("{ROLE}/files/trust.toml"), trust.to_vec()),
    ];
    for (key, bytes) in &shipped.files {
        contents.push((format!("{ROLE}/files/{key}"), bytes.clone()));
    }
    let mut doctor = vec!["doctor", "--all-users"];
    let is_exclusive = only_managed_hooks == Some(true);
    if is_exclusive {
        doctor.push("--only-managed-hooks");
    }
    let mut install = vec!["install".to_owned(), "--managed".to_owned()];
    install.extend(only_managed_hooks.map(|only| format!("--only-managed-hooks={only}")));
    for (system, folder, binary) in SYSTEMS {
        let mut values = vec![
            ("@BINARY@", binary.into()),
            ("@INSTALL@", install.join(" ")),
            ("@INSTALL_LIST@", install.join(", ")),
            ("@DOCTOR@", doctor.join(" ")),
            ("@DOCTOR_LIST@", doctor.join(", ")),
            ("@FILES_SH@", shipped.for_shell()),
            ("@FILES_PS@", shipped.for_powershell()),
            ("@FILES_LIST@", shipped.for_ansible()),
            ("@FILES_OPTION@", shipped.option(" --files \"$work\"")),
            ("@FILES_ITEM@", shipped.option("\n          - \"--files={{ maisecrets_cache }}\"")),
            ("@LABEL_OPTION@", label_option.clone()),
            ("@LABEL_LIST@", label_list.clone()),
            ("@SERIAL@", serial.to_string()),
            ("@TRUST@", wrapped_base64(trust)),
            ("@POLICY@", wrapped_base64(signed)),
        ];
        for client in Client::all() {
            let settings = managed_settings(client, system, binary, is_exclusive)?;
            values.extend(settings.blanks);
            for file in settings.files {
                contents.push((format!("settings/{folder}/{}", file.name), file.text.into()));
            }
            if let Some((domain, preferences)) = settings.preferences {
                let mut xml = Vec::new();
                plist::to_writer_xml(&mut xml, &preferences)?;
                contents.push((format!("settings/{folder}/{domain}.plist"), xml));
            }
        }
        for (_, name, template) in TEMPLATES.into_iter().filter(|(of, ..)| *of == system) {
            // A checkout on Windows may have given the templates its line ends.
            let text = template.replace("\r\n", "\n");
            let text = values.iter().fold(text, |text, (key, value)| text.replace(key, value));
            contents.push((name.into(), text.into()));
        }
    }
    Ok(contents)
}

fn wrapped_base64(bytes: &[u8]) -> String {
    bytes.chunks(57).map(|line| STANDARD.encode(line)).collect::<Vec<_>>().join("\n")
}
