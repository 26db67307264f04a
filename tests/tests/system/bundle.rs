//! What `maisecrets-admin bundle` gives an MDM.
