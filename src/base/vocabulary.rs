//! Enums whose values are words of the public interface, each defined once with its meaning.

use std::ffi::OsStr;
use std::marker::PhantomData;

use clap::builder::{PossibleValue, TypedValueParser};

use super::text;

/// An enum whose values users read and type as words. The `vocabulary!` macro implements it.
pub trait Vocabulary: Copy + Send + Sync + 'static {
    fn all() -> &'static [Self];

    fn word(self) -> &'static str;

    /// The explanation that help and completions show beside the word.
    fn meaning(self) -> &'static str;

    /// Finds the value that `text` names, in any letter case.
    fn parse(text: &str) -> Result<Self, String> {
        for value in Self::all() {
            if value.word().eq_ignore_ascii_case(text.trim()) {
                return Ok(*value);
            }
        }
        Err(format!("valid values: {}", join_words(Self::all())))
    }
}

/// Joins the words of the values with commas.
pub fn join_words<T: Vocabulary>(values: &[T]) -> String {
    let words: Vec<_> = values.iter().map(|value| value.word()).collect();
    words.join(", ")
}

/// Defines an enum that implements [`Vocabulary`], from lines of `Variant = "word", "meaning";`.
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
            fn all() -> &'static [Self] {
                &[$(Self::$variant),+]
            }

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

/// Returns the parser for a flag that takes one word of a vocabulary.
pub fn word_parser<T>() -> WordParser<T> {
    WordParser(PhantomData)
}

/// Parses a flag's value as a word of a vocabulary, and offers the words in help and completions.
#[derive(Clone)]
pub struct WordParser<T>(PhantomData<T>);

impl<T: Vocabulary> TypedValueParser for WordParser<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<T, clap::Error> {
        T::parse.parse_ref(command, flag, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let values = T::all()
            .iter()
            .map(|value| PossibleValue::new(value.word()).help(value.meaning()));
        Some(Box::new(values))
    }
}

/// The words between two commas of a list. There may be several, since spaces separate words too.
#[derive(Clone)]
pub struct WordList<T>(Vec<T>);

impl<T: Vocabulary> WordList<T> {
    fn parse(text: &str) -> Result<Self, String> {
        let values: Result<_, _> = text::split_list_words(text).map(T::parse).collect();
        values.map(Self)
    }
}

/// Returns all the words of a list.
pub fn flatten<T: Copy>(list: &[WordList<T>]) -> Vec<T> {
    list.iter()
        .flat_map(|group| group.0.iter().copied())
        .collect()
}

/// Returns the parser for a flag that takes a list of a vocabulary's words.
pub fn word_list_parser<T>() -> WordListParser<T> {
    WordListParser(word_parser())
}

/// Like [`WordParser`], for the words between two commas of a list.
#[derive(Clone)]
pub struct WordListParser<T>(WordParser<T>);

impl<T: Vocabulary> TypedValueParser for WordListParser<T> {
    type Value = WordList<T>;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        WordList::parse.parse_ref(command, flag, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        self.0.possible_values()
    }
}
