//! Claude Code: its events, replies and transcripts.
