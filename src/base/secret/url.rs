//! Finds the password in a URL or a connection string.

use std::ops::Range;

use super::password::MAX_PASSWORD_LENGTH;
use super::value::is_real_value;
use super::word::{has_mixed_run, is_all_digits, is_word_byte, text_after, text_before};

/// Finds the password in `://user:password@`, if that follows `scheme_end`.
pub fn find_url_password(text: &str, scheme_end: usize) -> Option<Range<usize>> {
    if !text[scheme_end..].starts_with("://") {
        return None;
    }
    let user_start = scheme_end + "://".len();
    let window = text_after(text, user_start, MAX_PASSWORD_LENGTH);
    let url = window
        .split([' ', '\t', '\n', '"', '\'', '`', '<'])
        .next()?;

    // Git hosts take a token in place of the user.
    if let Some((user, _)) = url.split_once('@')
        && user.bytes().all(is_word_byte)
    {
        let is_token = has_mixed_run(user, 20);
        return is_token.then_some(user_start..user_start + user.len());
    }

    let (user, after_user) = url.split_once(':')?;
    let password = password_before_host(after_user)?;
    if user.contains(['/', '[', '?']) || !is_real_value(password) {
        return None;
    }
    let start = user_start + user.len() + ":".len();
    Some(start..start + password.len())
}

/// Returns the password in `password@host/path`. The password may itself hold an `@` or a slash.
fn password_before_host(rest: &str) -> Option<&str> {
    let before_slash = rest.split('/').next()?;
    if let Some((password, _host)) = before_slash.rsplit_once('@') {
        return Some(password);
    }
    // Digits before a slash are a port, so a later `@` is in the path.
    let port = before_slash.split([',', ')', '?', '#']).next()?;
    if is_all_digits(port) {
        return None;
    }
    let (password, _host) = rest.split_once('@')?;
    Some(password)
}

/// Finds the password in Go's `user:password@tcp(host)`, if `word` is that `tcp`.
pub fn find_go_dsn_password(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    if !text[word.start..].starts_with("tcp(") {
        return None;
    }
    let before = text_before(text, word.start, MAX_PASSWORD_LENGTH).strip_suffix('@')?;
    let login = before.rsplit([' ', '\n', '"', '\'', '`']).next()?;
    let (_user, password) = login.rsplit_once(':')?;
    let end = word.start - "@".len();
    is_real_value(password).then_some(end - password.len()..end)
}
