//! Finds the value that is given to a secret's name, in a setting, a flag, code or a sentence.

use std::ops::Range;

use super::harmless::has_ordinary_shape;
use super::name::{self, NameKind, SecretName};
use super::password::{is_passphrase, looks_like_password};
use super::phrase;
use super::randomness::looks_random;
use super::syntax::{ValueStart, ValueSyntax, find_value_start};
use super::value::{is_env_name, is_real_value, read_value};
use super::word::{
    ends_with_any, has_mixed_run, is_all_digits, is_commit_id, is_hex, is_uuid, is_word_byte,
    run_end, starts_with_any, text_before,
};

/// A shorter number is a count, as in `MAX_TOKEN=4096`, unless it is given to a password.
const MIN_NUMERIC_TOKEN_LENGTH: usize = 12;
const MIN_PIN_LENGTH: usize = 4;
const SHA256_LENGTH: usize = 64;
/// A key must have a run of mixed letters and digits that is at least this long.
const MIN_KEY_RUN: usize = 20;
/// A shorter run will do in `NAME=value`, where the value is never a program's variable.
const MIN_KEY_RUN_IN_SETTING: usize = 8;

/// Finds the value that is given to `name`, if that value is a secret.
///
/// The verdict depends on what the name suggests ([`NameKind`]), and on how the value is attached
/// to the name ([`ValueSyntax`], which has an example of each way).
pub fn find_assigned_secret(text: &str, name: &SecretName) -> Option<Range<usize>> {
    let ValueStart { syntax, position } = find_value_start(text, name)?;
    let mut range = read_value(text, position);
    if syntax != ValueSyntax::Sentence
        && let Some(phrase) = phrase::find_secret_phrase(text, range.start, name.kind)
    {
        return Some(phrase);
    }
    let opening_quote = text[position..range.start].chars().next();
    if opening_quote.is_none() {
        let value = trim_unquoted(text, range.clone(), name, syntax)?;
        range.end = range.start + value.len();
    }
    let assigned = AssignedValue {
        name: &text[name.range.clone()],
        kind: name.kind,
        syntax,
        before: &text[..position],
        opening_quote,
        value: &text[range.clone()],
        after: &text[range.end..],
    };
    assigned.is_secret().then_some(range)
}

/// Returns the value at the start of a shell word, without the punctuation that follows it.
/// Returns `None` if the word is code, such as a call or an index.
fn trim_unquoted<'a>(
    text: &'a str,
    word: Range<usize>,
    name: &SecretName,
    syntax: ValueSyntax,
) -> Option<&'a str> {
    let is_in_url_query = text[..name.range.start].ends_with(['?', '&']);
    let ends_value = |c: char| match c {
        '&' => is_in_url_query,
        // A password may hold any symbol.
        ',' => name.kind != NameKind::Password,
        '，' | '。' | '、' => true,
        _ => false,
    };
    let value = text[word].split(ends_value).next()?;
    let value = value.split("</").next()?;
    if value.contains(['(', '[', '{', '<']) {
        // Django's keys have brackets too.
        let is_key =
            looks_random(value) || (syntax == ValueSyntax::Setting && looks_like_password(value));
        if !is_key {
            return None;
        }
    }
    Some(value.trim_end_matches(['.', ',', ':', '?', ')', ']', '}', '>']))
}

/// A value that is given to a secret's name, with the text around it.
struct AssignedValue<'a> {
    name: &'a str,
    kind: NameKind,
    syntax: ValueSyntax,
    /// All text before the value and its opening quote.
    before: &'a str,
    /// The first character of the opening quote, if the value is quoted.
    opening_quote: Option<char>,
    value: &'a str,
    /// All text after the value.
    after: &'a str,
}

impl AssignedValue<'_> {
    fn is_secret(&self) -> bool {
        if self.is_harmless() {
            return false;
        }
        match self.kind {
            NameKind::BareKey | NameKind::NamedKey => self.is_key(),
            NameKind::Login => self.syntax != ValueSyntax::Sentence && is_password(self.value),
            NameKind::Password | NameKind::Token => self.is_password_or_token(),
        }
    }

    fn is_harmless(&self) -> bool {
        let value = self.value;
        let is_regex = starts_with_any(value, &[".*", ".+", "|"]);
        let is_abbreviated = self.after.starts_with("...");
        if !is_real_value(value) || is_regex || is_abbreviated {
            return true;
        }
        if self.kind == NameKind::Password {
            return false;
        }
        let is_count = value.len() < MIN_NUMERIC_TOKEN_LENGTH && is_all_digits(value);
        is_count || value.contains(char::is_whitespace)
    }

    /// Whether the value of a name such as `key` or `SORT_KEY` is a secret key.
    fn is_key(&self) -> bool {
        let value = self.value;
        match self.syntax {
            ValueSyntax::Setting => {
                has_mixed_run(value, MIN_KEY_RUN_IN_SETTING) && looks_like_password(value)
            }
            ValueSyntax::Sentence => false,
            _ if is_uuid_or_hash(value) => self.kind == NameKind::NamedKey,
            _ => {
                has_mixed_run(value, MIN_KEY_RUN)
                    && looks_like_password(value)
                    && !value.contains(['.', ':'])
            }
        }
    }

    fn is_password_or_token(&self) -> bool {
        if self.syntax == ValueSyntax::Setting {
            return true;
        }
        if is_env_name(self.value) {
            return false;
        }
        let is_sentence = self.syntax == ValueSyntax::Sentence;
        if let Some(quote) = self.opening_quote {
            if self.kind == NameKind::Password {
                return self.is_quoted_password();
            }
            // Backticks may hold code instead of a token.
            if !is_sentence && quote != '`' {
                return true;
            }
        }
        if is_sentence && !self.follows_the_word_is() {
            return false;
        }
        is_password(self.value) || is_uuid(self.value) || self.is_plain_word_secret()
    }

    fn is_quoted_password(&self) -> bool {
        let value = self.value;
        match self.syntax {
            ValueSyntax::Setting | ValueSyntax::Joined | ValueSyntax::Argument => true,
            _ if value.contains(char::is_whitespace) => false,
            ValueSyntax::Sentence => {
                // SQL's `IDENTIFIED BY 'x'` has no operator, and so counts as a sentence.
                let is_sql = ends_with_any(self.before, &["with password ", "identified by "]);
                is_sql || is_password(value) || is_passphrase(value)
            }
            ValueSyntax::Assignment | ValueSyntax::Colon => {
                let is_markdown = matches!(self.opening_quote, Some('`' | '*'));
                !is_markdown || is_password(value) || is_passphrase(value)
            }
        }
    }

    fn follows_the_word_is(&self) -> bool {
        const LOOK_BEHIND: usize = 8;
        let before = text_before(self.before, self.before.len(), LOOK_BEHIND);
        before.trim_end().ends_with(" is")
    }

    /// Whether a value that does not look like a password is a secret nonetheless. Such a value
    /// must not be a variable's name, nor the first word of a sentence that goes on.
    fn is_plain_word_secret(&self) -> bool {
        let value = self.value;
        if self.is_variable() || !value.is_ascii() || self.is_field_access() {
            return false;
        }
        let is_for_password = self.kind == NameKind::Password;
        let is_pin = value.len() >= MIN_PIN_LENGTH && is_all_digits(value);
        match self.syntax {
            ValueSyntax::Setting | ValueSyntax::Joined => true,
            _ if is_for_password && (is_passphrase(value) || is_pin) => true,
            ValueSyntax::Argument => self.after.starts_with("</") || is_end_of_setting(self.after),
            ValueSyntax::Colon => is_for_password && is_end_of_setting(self.after),
            ValueSyntax::Assignment | ValueSyntax::Sentence => {
                let ends_line = self.after.is_empty() || self.after.starts_with('\n');
                is_for_password && phrase::could_be_password(value) && ends_line
            }
        }
    }

    /// Whether the value is a variable that holds the secret, as in `password=self.password`.
    fn is_variable(&self) -> bool {
        // `NAME: value`, as in a Compose file, always sets the environment to the text itself.
        if self.syntax == ValueSyntax::Colon && is_env_name(self.name) {
            return false;
        }
        let last_field = self.value.rsplit('.').next().unwrap_or(self.value);
        name::classify(last_field).is_some() && !is_passphrase(self.value)
    }

    /// Whether a dot in the value shows it to be code. In `password: john.smith` it does not.
    fn is_field_access(&self) -> bool {
        self.value.contains('.')
            && (self.syntax != ValueSyntax::Colon || self.value.contains(char::is_uppercase))
    }
}

/// Whether a word looks like a password, and not like a field such as `user2.password`.
fn is_password(value: &str) -> bool {
    looks_like_password(value) && !has_ordinary_shape(value)
}

fn is_uuid_or_hash(value: &str) -> bool {
    is_uuid(value) || is_commit_id(value) || (value.len() == SHA256_LENGTH && is_hex(value))
}

/// Whether the line ends before `rest`, or goes on with another flag, command or field.
fn is_end_of_setting(rest: &str) -> bool {
    let next = rest.trim_start_matches(' ');
    if next.is_empty() || next.starts_with(['\n', '\r', '-', '&', '|', ';']) {
        return true;
    }
    let after_word = &next[run_end(next, 0, is_word_byte)..];
    after_word.starts_with(": ")
}
