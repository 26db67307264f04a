//! Turns commands into calls.
