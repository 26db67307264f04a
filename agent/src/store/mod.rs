//! The user's settings, and when each client last ran the hook. All of it is private to the user.

pub(crate) mod heartbeat;
mod last_settings;
pub(crate) mod rules;
pub(crate) mod settings;
#[cfg(test)]
mod tests;
