//! just's expressions.

use super::tokens::{self, Token, skip};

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

pub(super) fn parse(tokens: &mut &[Token]) -> Option<Expression> {
    expression(tokens, 0)
}

/// One without operators, as a parameter's default is.
pub(super) fn parse_value(tokens: &mut &[Token]) -> Option<Expression> {
    value(tokens, 0)
}

fn expression(tokens: &mut &[Token], depth: usize) -> Option<Expression> {
    let (mut parts, mut is_known) = (Vec::new(), true);
    if tokens.first() != Some(&Token::Mark("/")) {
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

fn value(tokens: &mut &[Token], depth: usize) -> Option<Expression> {
    let depth = (depth < MAX_DEPTH).then_some(depth + 1)?;
    Some(match tokens.split_off_first()? {
        Token::Quoted(text) => Expression::Quoted(text.clone()),
        Token::Command(code) => Expression::Command(code.clone()),
        Token::Opaque => Expression::Unknown,
        Token::Name(name) if name == "if" => conditional(tokens, depth)?,
        Token::Name(name) if skip(tokens, "(") => {
            let mut arguments = Vec::new();
            while !skip(tokens, ")") {
                arguments.push(expression(tokens, depth)?);
                skip(tokens, ",");
            }
            Expression::Call(name.clone(), arguments)
        }
        Token::Name(name) => Expression::Variable(name.clone()),
        Token::Mark("(") => {
            let inside = expression(tokens, depth)?;
            if !skip(tokens, ")") {
                return None;
            }
            inside
        }
        Token::Mark("{") => {
            let inside = expression(tokens, depth)?;
            if !skip(tokens, "}") {
                return None;
            }
            inside
        }
        Token::Mark(_) => return None,
    })
}

fn conditional(tokens: &mut &[Token], depth: usize) -> Option<Expression> {
    let left = expression(tokens, depth)?;
    let operator = tokens.split_off_first()?;
    let (right, then) = (expression(tokens, depth)?, value(tokens, depth)?);
    tokens::name(tokens).filter(|word| *word == "else")?;
    let otherwise = value(tokens, depth)?;
    Some(match operator {
        Token::Mark("==") => Expression::IfEqual([left, right, then, otherwise].into()),
        Token::Mark("!=") => Expression::IfEqual([left, right, otherwise, then].into()),
        _ => Expression::Unknown,
    })
}
