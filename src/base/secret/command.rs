//! Finds the password on the command line of a known program.

use std::ops::Range;

use super::password::{is_passphrase, looks_like_password};
use super::value::{is_real_value, read_value};
use super::word::{has_mixed_run, run_end};

/// The option with which a program takes a password.
#[derive(Clone, Copy)]
pub enum PasswordOption {
    /// `-u user:password`, where other letters may come before the `u`.
    Curl,
    /// `-ppassword`.
    Attached,
    /// `sshpass -p password`. A later `-p` is the port for ssh.
    Sshpass,
    /// The word after this option. Other programs use the same option for other things, so the
    /// word must look like a password.
    Separate(&'static str),
}

impl PasswordOption {
    pub fn for_program(program: &str) -> Option<Self> {
        match program {
            "curl" => Some(Self::Curl),
            "mysql" | "mysqldump" | "mysqladmin" | "mariadb" | "7z" => Some(Self::Attached),
            "sshpass" => Some(Self::Sshpass),
            "login" | "mongo" | "mongosh" | "mongodump" | "cqlsh" | "cypher-shell" => {
                Some(Self::Separate("-p"))
            }
            "sqlcmd" | "zip" | "unzip" | "mosquitto_pub" | "mosquitto_sub" => {
                Some(Self::Separate("-P"))
            }
            "redis-cli" => Some(Self::Separate("-a")),
            "ldapsearch" => Some(Self::Separate("-w")),
            _ => None,
        }
    }

    /// Finds the password, if `word` is this option.
    pub fn find_password(self, text: &str, word: Range<usize>) -> Option<Range<usize>> {
        let option = &text[word.clone()];
        if !option.starts_with('-') {
            return None;
        }
        let password = match self {
            Self::Curl if is_curl_user_option(option) => find_curl_password(text, word.end)?,
            Self::Attached if option.starts_with("-p") => {
                find_attached_password(text, word.start + "-p".len())?
            }
            Self::Sshpass if option == "-p" && text[..word.start].ends_with("sshpass ") => {
                read_argument(text, word.end)
            }
            Self::Separate(expected) if option == expected => {
                find_separate_password(text, word.end)?
            }
            _ => return None,
        };
        is_real_value(&text[password.clone()]).then_some(password)
    }
}

fn is_curl_user_option(option: &str) -> bool {
    option == "--user" || (option.ends_with('u') && !option.starts_with("--"))
}

fn find_curl_password(text: &str, option_end: usize) -> Option<Range<usize>> {
    let argument = read_argument(text, option_end);
    let (user, password) = text[argument.clone()].split_once(':')?;
    if password.is_empty() {
        // Some services take a key as the user, and no password.
        Some(argument.start..argument.start + user.len())
    } else {
        Some(argument.end - password.len()..argument.end)
    }
}

fn find_attached_password(text: &str, start: usize) -> Option<Range<usize>> {
    let range = read_value(text, start);
    let is_quoted = range.start > start;
    let value = &text[range.clone()];
    // The option may be another program's, such as `-print` or `-p8080`.
    let is_password = is_quoted || has_mixed_run(value, 2) || value.len() >= 8;
    is_password.then_some(range)
}

fn find_separate_password(text: &str, option_end: usize) -> Option<Range<usize>> {
    let range = read_argument(text, option_end);
    let value = &text[range.clone()];
    let is_password =
        (looks_like_password(value) || is_passphrase(value)) && !value.contains([':', '/']);
    is_password.then_some(range)
}

/// Reads the argument of the option that ends at `option_end`.
fn read_argument(text: &str, option_end: usize) -> Range<usize> {
    let start = run_end(text, option_end, |byte| byte == b' ' || byte == b'=');
    read_value(text, start)
}
