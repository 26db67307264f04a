//! Registering the hook with a client, and taking it back.
