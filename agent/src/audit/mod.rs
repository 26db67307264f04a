//! Records: the local spool and the sender.
