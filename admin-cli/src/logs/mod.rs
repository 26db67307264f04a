//! What `report`, `search` and `simulate` share: reading a fleet's records, and choosing among them.

mod filter;
pub(crate) mod input;
mod packing;

pub(crate) use filter::Filter;
