//! Consent by code, in the real Codex.
