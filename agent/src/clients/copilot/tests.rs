//! Real events, and what becomes of them.
