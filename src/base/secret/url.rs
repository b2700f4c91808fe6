//! Finds the password in a URL or a connection string.

use std::ops::Range;

use super::password::LONGEST_PASSWORD;
use super::value::is_value;
use super::word::{before, has_mixed_run, is_in_word};

/// The password in `://user:password@`, behind the scheme that ends at `position`.
pub fn url_password(text: &str, position: usize) -> Option<Range<usize>> {
    let rest = text[position..].strip_prefix("://")?;
    let rest = &rest[..rest.floor_char_boundary(LONGEST_PASSWORD)];
    let rest = rest.split([' ', '\t', '\n', '"', '\'', '`', '<']).next()?;
    let user_start = position + "://".len();
    // Git hosts take a token in place of the user.
    if let Some((token, _)) = rest.split_once('@')
        && token.bytes().all(is_in_word)
    {
        return has_mixed_run(token, 20).then_some(user_start..user_start + token.len());
    }
    let (user, rest) = rest.split_once(':')?;
    let (first_part, _) = rest.split_once('/').unwrap_or((rest, ""));
    // A password may hold an `@` or a slash, but digits before a slash are a port.
    let is_port = first_part
        .split([',', ')', '?', '#'])
        .next()?
        .bytes()
        .all(|byte| byte.is_ascii_digit());
    let length = first_part
        .rfind('@')
        .or_else(|| rest.find('@').filter(|_| !is_port))?;
    let start = user_start + user.len() + 1;
    (!user.contains(['/', '[', '?']) && is_value(&rest[..length])).then_some(start..start + length)
}

/// The password in `user:password@tcp(host)`, if `word` is that `tcp`.
pub fn go_dsn_password(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    if !text[word.start..].starts_with("tcp(") {
        return None;
    }
    let login = before(text, word.start, LONGEST_PASSWORD).strip_suffix('@')?;
    let (_, password) = login
        .rsplit([' ', '\n', '"', '\'', '`'])
        .next()?
        .rsplit_once(':')?;
    let end = word.start - '@'.len_utf8();
    is_value(password).then_some(end - password.len()..end)
}
