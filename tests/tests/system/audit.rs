//! Records, from the hook to a real collector.
