//! Which argument goes to which parameter. Names have any letter case, and may be cut short.

use super::{tree::Element, value::PsValue};

/// Every cmdlet takes these, with a value.
const COMMON: &[&str] = &[
    "erroraction", "ea", "warningaction", "wa", "informationaction", "infa", "progressaction",
    "errorvariable", "ev", "outvariable", "ov", "outbuffer", "ob",
];

/// A command's parameters, in lower case.
pub(super) struct Signature<'a> {
    /// In the order in which they take arguments without a name.
    pub positional: &'a [&'a str],
    pub named: &'a [&'a str],
    pub switches: &'a [&'a str],
}

pub(super) struct Bound {
    values: Vec<(String, PsValue)>,
    /// The arguments that no parameter takes.
    pub rest: Vec<PsValue>,
    /// There is no unknown name, and no splat of unknown values.
    pub is_sure: bool,
}

impl Signature<'_> {
    fn find(&self, given: &str) -> Option<&str> {
        let all = || [self.positional, self.named, self.switches, COMMON].into_iter().flatten();
        let given = given.to_lowercase();
        let exact = all().find(|name| **name == given);
        exact.or_else(|| all().find(|name| name.starts_with(&given))).copied()
    }
}

impl Bound {
    pub(super) fn of(signature: &Signature<'_>, elements: &[Element<PsValue>]) -> Self {
        let mut bound = Self { values: Vec::new(), rest: Vec::new(), is_sure: true };
        let mut elements = elements.iter().peekable();
        while let Some(element) = elements.next() {
            let Element::Named(given, joined) = element else {
                bound.is_sure &= !matches!(element, Element::Splat(_));
                bound.rest.extend(value(element));
                continue;
            };
            let Some(name) = signature.find(given) else {
                bound.is_sure = false;
                continue;
            };
            let takes_next = joined.is_none() && !signature.switches.contains(&name);
            let next = elements.next_if(|next| takes_next && value(next).is_some());
            bound.is_sure &= !matches!(next, Some(Element::Splat(_)));
            let value = joined.clone().or(next.and_then(value)).unwrap_or_else(PsValue::unknown);
            // For our purposes these are other names of `-Path`.
            let is_path = !signature.positional.contains(&name)
                && matches!(name, "literalpath" | "lp" | "pspath" | "filepath" | "path");
            let name = if is_path { signature.positional.first().unwrap_or(&name) } else { &name };
            bound.values.push(((*name).into(), value));
        }
        for name in signature.positional {
            if bound.get(name).is_none() && !bound.rest.is_empty() {
                bound.values.push(((*name).into(), bound.rest.remove(0)));
            }
        }
        bound
    }

    pub(super) fn get(&self, name: &str) -> Option<&PsValue> {
        self.values.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// A plain function leaves such a parameter among its other arguments.
    pub(super) fn has_common(&self) -> bool {
        COMMON.iter().any(|name| self.has(name))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }
}

/// The value of an argument that is no parameter's name.
pub(super) fn value(element: &Element<PsValue>) -> Option<PsValue> {
    match element {
        Element::Named(..) => None,
        Element::Value(value) | Element::Splat(value) => Some(value.clone()),
        Element::Commas(items, _) => {
            Some(PsValue::List(items.iter().cloned().map(PsValue::into_item).collect()))
        }
    }
}
