//! Finds out which key or list item a TOML file fails on. toml's own error says so only in words,
//! so the file is read once more with an error type that keeps the facts.

use std::{fmt::Display, ops::Range, slice};

use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess,
    Visitor,
};
use serde_spanned::de::{SpannedDeserializer, is_spanned};
use toml::{
    Spanned,
    de::{DeString, DeTable, DeValue},
};

#[derive(Debug, thiserror::Error)]
#[error("the file does not have the expected form")]
pub(super) enum Fault {
    UnknownKey {
        key: String,
        /// The keys that its table takes.
        known: &'static [&'static str],
        span: Range<usize>,
    },
    /// A string in a list. toml would blame the whole list.
    Item(Range<usize>),
    Other,
}

impl Fault {
    /// The first thing that keeps `text` from being a `T`.
    pub(super) fn find<T: DeserializeOwned>(text: &str) -> Option<Self> {
        let root = DeTable::parse(text).ok()?;
        let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
        T::deserialize(Node(&root)).err()
    }
}

impl de::Error for Fault {
    fn custom<T: Display>(_: T) -> Self {
        Self::Other
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::UnknownKey { key: key.into(), known, span: 0..0 }
    }
}

/// A value of the file.
struct Node<'a>(&'a Spanned<DeValue<'a>>);

impl<'de> Deserializer<'de> for Node<'de> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0.get_ref() {
            DeValue::String(text) => visitor.visit_str(text),
            DeValue::Integer(number) => {
                match i64::from_str_radix(number.as_str(), number.radix()) {
                    Ok(number) => visitor.visit_i64(number),
                    Err(_) => Err(Fault::Other),
                }
            }
            DeValue::Float(number) => {
                visitor.visit_f64(number.as_str().parse().map_err(|_| Fault::Other)?)
            }
            DeValue::Boolean(on) => visitor.visit_bool(*on),
            DeValue::Datetime(time) => visitor.visit_string(time.to_string()),
            DeValue::Array(items) => visitor.visit_seq(Items(items.iter())),
            DeValue::Table(table) => visitor.visit_map(Entries { rest: table.iter(), value: None }),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if is_spanned(name) {
            let span = self.0.span();
            return visitor.visit_map(SpannedDeserializer::new(self, span));
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_enum(self.0.get_ref().as_str().ok_or(Fault::Other)?.into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map identifier ignored_any
    }
}

impl<'de> IntoDeserializer<'de, Fault> for Node<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

struct Items<'a>(slice::Iter<'a, Spanned<DeValue<'a>>>);

impl<'de> SeqAccess<'de> for Items<'de> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let Some(item) = self.0.next() else { return Ok(None) };
        match seed.deserialize(Node(item)) {
            Err(Fault::Other) if item.get_ref().is_str() => Err(Fault::Item(item.span())),
            result => result.map(Some),
        }
    }
}

struct Entries<'a> {
    rest: toml::map::Iter<'a, Spanned<DeString<'a>>, Spanned<DeValue<'a>>>,
    /// The value of the key that was read last.
    value: Option<Node<'a>>,
}

impl<'de> MapAccess<'de> for Entries<'de> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let Some((name, value)) = self.rest.next() else { return Ok(None) };
        self.value = Some(Node(value));
        match seed.deserialize(de::value::StrDeserializer::new(name.get_ref())) {
            Err(Fault::UnknownKey { key, known, .. }) => {
                Err(Fault::UnknownKey { key, known, span: name.span() })
            }
            result => result.map(Some),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self.value.take().ok_or(Fault::Other)?)
    }
}
