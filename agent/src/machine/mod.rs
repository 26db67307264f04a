//! The machine folder: the trust file and the signed policy.
