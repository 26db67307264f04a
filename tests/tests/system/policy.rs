//! The signed policy.
