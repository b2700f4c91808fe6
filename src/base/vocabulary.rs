//! Enums whose values are words of the public interface, each defined once with its meaning.

use std::marker::PhantomData;

use clap::builder::{PossibleValue, TypedValueParser};

use super::text;

pub trait Vocabulary: Copy + Send + Sync + 'static {
    const ALL: &'static [Self];

    fn word(self) -> &'static str;

    fn meaning(self) -> &'static str;

    /// The value that `text` names, in any letter case.
    fn parse(text: &str) -> Result<Self, String> {
        let found = Self::ALL
            .iter()
            .find(|value| value.word().eq_ignore_ascii_case(text.trim()));
        found
            .copied()
            .ok_or_else(|| format!("valid values: {}", list(Self::ALL)))
    }
}

/// The words, separated by commas.
pub fn list<T: Vocabulary>(values: &[T]) -> String {
    values
        .iter()
        .map(|value| value.word())
        .collect::<Vec<_>>()
        .join(", ")
}

macro_rules! vocabulary {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal, $meaning:literal;)+
    }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $(#[$meta])*
        $visibility enum $name {
            $(#[doc = $meaning] $(#[$variant_meta])* $variant,)+
        }

        impl $crate::base::vocabulary::Vocabulary for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn word(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }

            fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning),+ }
            }
        }
    };
}
pub(crate) use vocabulary;

/// Lets a flag take a vocabulary's words, and offer them in help and completions.
#[derive(Clone)]
pub struct Words<T>(PhantomData<T>);

pub fn words<T>() -> Words<T> {
    Words(PhantomData)
}

impl<T: Vocabulary> TypedValueParser for Words<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<T, clap::Error> {
        T::parse.parse_ref(command, flag, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(T::ALL.iter().map(|value| {
            PossibleValue::new(value.word()).help(value.meaning())
        })))
    }
}

/// The words between two commas of a list, which may be separated by spaces too.
#[derive(Clone)]
pub struct Several<T>(Vec<T>);

/// All the words of a list.
pub fn flatten<T: Copy>(list: &[Several<T>]) -> Vec<T> {
    list.iter()
        .flat_map(|several| several.0.iter().copied())
        .collect()
}

/// Like [`words`], for a flag that takes a list.
pub fn several<T>() -> Lists<T> {
    Lists(words())
}

#[derive(Clone)]
pub struct Lists<T>(Words<T>);

impl<T: Vocabulary> TypedValueParser for Lists<T> {
    type Value = Several<T>;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<Self::Value, clap::Error> {
        let parse = |text: &str| {
            text::items(text)
                .map(T::parse)
                .collect::<Result<_, _>>()
                .map(Several)
        };
        parse.parse_ref(command, flag, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        self.0.possible_values()
    }
}
