//! Codex: its events, replies and transcripts.
