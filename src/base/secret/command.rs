//! Finds the password on the command line of a known program.

use std::ops::Range;

use super::password::{is_passphrase, looks_like_password};
use super::value::{is_value, literal};
use super::word::{has_mixed_run, run_end};

/// How the program that was named last takes a password.
#[derive(Clone, Copy)]
pub enum Program {
    /// `-u user:password`, where other letters may come before the `u`.
    Curl,
    /// `-ppassword`
    Mysql,
    Sshpass,
    /// In the word after this option, which other programs use for other things.
    Option(&'static str),
}

impl Program {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "curl" => Self::Curl,
            "mysql" | "mysqldump" | "mysqladmin" | "mariadb" | "7z" => Self::Mysql,
            "sshpass" => Self::Sshpass,
            "login" | "mongo" | "mongosh" | "mongodump" | "cqlsh" | "cypher-shell" => {
                Self::Option("-p")
            }
            "sqlcmd" | "zip" | "unzip" | "mosquitto_pub" | "mosquitto_sub" => Self::Option("-P"),
            "redis-cli" => Self::Option("-a"),
            "ldapsearch" => Self::Option("-w"),
            _ => return None,
        })
    }
}

/// The password that the option `word` gives to a program.
pub fn password_option(text: &str, word: Range<usize>, program: Program) -> Option<Range<usize>> {
    let option = &text[word.clone()];
    let letters = option.strip_prefix('-')?;
    let next = || {
        literal(
            text,
            run_end(text, word.end, |byte| byte == b' ' || byte == b'='),
        )
    };
    let value = match program {
        Program::Curl
            if option == "--user" || letters.ends_with('u') && !letters.starts_with('-') =>
        {
            let both = next();
            // Some services take a key as the user, and no password.
            let (user, password) = text[both.clone()].split_once(':')?;
            if password.is_empty() {
                both.start..both.start + user.len()
            } else {
                both.end - password.len()..both.end
            }
        }
        Program::Sshpass if option == "-p" && text[..word.start].ends_with("sshpass ") => next(),
        Program::Mysql if option.starts_with("-p") => {
            let rest = literal(text, word.start + 2);
            // `-print` and `-p8080` are other programs'.
            let is_quoted = rest.start > word.start + 2;
            let value = &text[rest.clone()];
            (is_quoted || has_mixed_run(value, 2) || value.len() >= 8).then_some(rest)?
        }
        Program::Option(own) if option == own => {
            let value = next();
            let password = &text[value.clone()];
            ((looks_like_password(password) || is_passphrase(password))
                && !password.contains([':', '/']))
            .then_some(value)?
        }
        _ => return None,
    };
    is_value(&text[value.clone()]).then_some(value)
}
