//! Where text goes that is not run on the spot, so that a caller can tell what may reach code that
//! is built at run time.

use std::{ops::Range, rc::Rc};

/// Text that goes somewhere from where it can be fetched later.
#[derive(Clone, Debug)]
pub struct Flow {
    pub into: Channel,
    pub from: Supply,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    Variable(String),
    /// The arguments of any function or script.
    Parameters,
    /// A file, by its name without the folder.
    File(String),
    /// A substitution's output, by the position of its flow.
    Substitution(usize),
}

/// Text in which variables stand as written, and substitutions as `…`.
#[derive(Clone, Debug, Default)]
pub struct Supply {
    pub text: Rc<str>,
    /// The positions of the flows among which those substitutions are.
    pub substitutions: Range<usize>,
}
