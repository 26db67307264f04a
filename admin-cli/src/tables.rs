//! The tables of settings in a policy: those of its top level, and those of its sections.

use policy_schema::{Layer, Policy, Section, Settings};

#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    /// The section that it stands in, with its place in the list, counted from 0.
    pub section: Option<(usize, &'a Section)>,
    pub layer: Layer,
    pub settings: &'a Settings,
}

impl<'a> Table<'a> {
    pub(crate) fn all(policy: &'a Policy) -> impl Iterator<Item = Self> {
        let sections = policy.sections.iter().enumerate().map(Some);
        [None].into_iter().chain(sections).flat_map(|section| Self::both(policy, section))
    }

    /// The enforced table and the defaults, of a section or of the top level.
    pub(crate) fn both(policy: &'a Policy, section: Option<(usize, &'a Section)>) -> [Self; 2] {
        let (enforced, defaults) = match section {
            Some((_, section)) => (&section.enforced, &section.defaults),
            None => (&policy.enforced, &policy.defaults),
        };
        [(Layer::Enforced, enforced), (Layer::Defaults, defaults)].map(|(layer, settings)| Self {
            section,
            layer,
            settings,
        })
    }

    pub(crate) fn index(&self) -> Option<usize> {
        self.section.map(|(index, _)| index)
    }

    /// Its key in the file.
    pub(crate) fn name(&self) -> &'static str {
        if self.layer == Layer::Enforced { "enforced" } else { "defaults" }
    }
}
