//! just's expressions.

use super::tokens::{self, JustToken, skip};

const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug)]
pub(super) enum Expression {
    Quoted(String),
    Variable(String),
    Command(String),
    Call(String, Vec<Self>),
    /// Parts with nothing between them.
    Joined(Vec<Self>),
    /// If the first two are equal the third, and else the fourth.
    IfEqual(Box<[Self; 4]>),
    Unknown,
}

pub(super) fn parse(tokens: &mut &[JustToken]) -> Option<Expression> {
    expression(tokens, 0)
}

/// One without operators, as a parameter's default is.
pub(super) fn parse_value(tokens: &mut &[JustToken]) -> Option<Expression> {
    value(tokens, 0)
}

fn expression(tokens: &mut &[JustToken], depth: usize) -> Option<Expression> {
    let (mut parts, mut is_known) = (Vec::new(), true);
    if tokens.first() != Some(&JustToken::Mark("/")) {
        parts.push(value(tokens, depth)?);
    }
    loop {
        if skip(tokens, "/") {
            parts.push(Expression::Quoted("/".into()));
        } else if skip(tokens, "&&") || skip(tokens, "||") {
            is_known = false;
        } else if !skip(tokens, "+") {
            return Some(if is_known { Expression::Joined(parts) } else { Expression::Unknown });
        }
        parts.push(value(tokens, depth)?);
    }
}

fn value(tokens: &mut &[JustToken], depth: usize) -> Option<Expression> {
    let depth = (depth < MAX_DEPTH).then_some(depth + 1)?;
    Some(match tokens.split_off_first()? {
        JustToken::Quoted(text) => Expression::Quoted(text.clone()),
        JustToken::Command(code) => Expression::Command(code.clone()),
        JustToken::Opaque => Expression::Unknown,
        JustToken::Name(name) if name == "if" => conditional(tokens, depth)?,
        JustToken::Name(name) if skip(tokens, "(") => {
            let mut arguments = Vec::new();
            while !skip(tokens, ")") {
                arguments.push(expression(tokens, depth)?);
                skip(tokens, ",");
            }
            Expression::Call(name.clone(), arguments)
        }
        JustToken::Name(name) => Expression::Variable(name.clone()),
        JustToken::Mark("(") => {
            let inside = expression(tokens, depth)?;
            if !skip(tokens, ")") {
                return None;
            }
            inside
        }
        JustToken::Mark("{") => {
            let inside = expression(tokens, depth)?;
            if !skip(tokens, "}") {
                return None;
            }
            inside
        }
        JustToken::Mark(_) => return None,
    })
}

fn conditional(tokens: &mut &[JustToken], depth: usize) -> Option<Expression> {
    let left = expression(tokens, depth)?;
    let operator = tokens.split_off_first()?;
    let (right, then) = (expression(tokens, depth)?, value(tokens, depth)?);
    tokens::name(tokens).filter(|word| *word == "else")?;
    let otherwise = value(tokens, depth)?;
    Some(match operator {
        JustToken::Mark("==") => Expression::IfEqual([left, right, then, otherwise].into()),
        JustToken::Mark("!=") => Expression::IfEqual([left, right, otherwise, then].into()),
        _ => Expression::Unknown,
    })
}
