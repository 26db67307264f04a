//! A signing key's file, and how it signs.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use policy_schema::{NAMESPACE, Signer};
use ssh_key::{Algorithm, HashAlg, PrivateKey, SshSig};

use crate::files;

const MAX_KEY_BYTES: usize = 64 << 10;

pub(crate) struct Key {
    pub signer: Signer,
    path: PathBuf,
    /// `None` when ssh-agent or a hardware token holds the secret.
    secret: Option<PrivateKey>,
}

impl Key {
    /// Reads a private or a public key. It asks for no passphrase yet.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path, MAX_KEY_BYTES)?;
        Self::parse(path, &bytes).with_context(|| path.display().to_string())
    }

    fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let text = sys::files::decode_utf8(bytes)?;
        let (signer, secret) = if text.contains("PRIVATE KEY-----") {
            let lines: Vec<_> = text.trim().lines().map(str::trim).collect();
            let Ok(secret) = PrivateKey::from_openssh(lines.join("\n")) else {
                bail!("not an OpenSSH ed25519 key; make one with maisecrets-admin keygen");
            };
            (Signer::try_from(secret.public_key().clone()), Some(secret))
        } else {
            (text.parse(), None)
        };
        Ok(Self {
            signer: signer.map_err(anyhow::Error::msg)?,
            path: path.to_owned(),
            secret: secret.filter(|secret| secret.algorithm() == Algorithm::Ed25519),
        })
    }

    pub(crate) fn sign(&self, payload: &[u8]) -> Result<SshSig> {
        let sign = |secret: &PrivateKey| Ok(secret.sign(NAMESPACE, HashAlg::Sha512, payload)?);
        match &self.secret {
            Some(secret) if secret.is_encrypted() => sign(&self.unlock(secret)?),
            Some(secret) => sign(secret),
            None => self.sign_with_ssh_keygen(payload),
        }
    }

    fn unlock(&self, secret: &PrivateKey) -> Result<PrivateKey> {
        let path = judge::text::printable(&self.path.to_string_lossy());
        let passphrase = rpassword::prompt_password(format!("Passphrase for {path}: ")).context(
            "cannot ask for the passphrase; without a terminal, add the key to ssh-agent and \
             give its .pub file",
        )?;
        secret.decrypt(passphrase).map_err(|_| anyhow!("wrong passphrase for {path}"))
    }

    fn sign_with_ssh_keygen(&self, payload: &[u8]) -> Result<SshSig> {
        // Through a file, because ssh-keygen asks for a PIN only when stdin is the terminal.
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("policy");
        fs::write(&file, payload)?;
        let status = Command::new("ssh-keygen")
            .args(["-q", "-Y", "sign", "-n", NAMESPACE, "-f"])
            .args([&self.path, &file])
            .status()
            .context("cannot run ssh-keygen, which signs for a public key; install OpenSSH")?;
        ensure!(
            status.success(),
            "ssh-keygen could not sign with {}; is the key in ssh-agent (ssh-add -l)?",
            self.path.display()
        );
        Ok(SshSig::from_pem(fs::read(file.with_extension("sig"))?.trim_ascii())?)
    }
}
