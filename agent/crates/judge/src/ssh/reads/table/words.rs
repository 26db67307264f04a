//! Conditions on operands that several subjects share.

use super::*;

/// Whether each operand is one name, address or number. As a row's condition, it also keeps out
/// what is built at run time.
pub(super) fn plain_operands(command: &Parsed<Role>) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-:/@+=%,".contains(c);
    command.operands.iter().all(|it| !it.glob && it.text != "-" && it.text.chars().all(is_plain))
}

/// As `plain_operands`, for a program that takes commands from its input when it has none.
pub(super) fn some_plain_operands(command: &Parsed<Role>) -> bool {
    !command.operands.is_empty() && plain_operands(command)
}
