//! Google's way of counting tokens, which Qwen has kept.

use crate::transcript::request::Tokens;

/// The `prompt` includes the `cached` tokens. The output is what is left of the `total`, since
/// providers differ on whether their count of it includes the thinking.
pub fn split(prompt: Option<i64>, cached: i64, total: i64) -> Tokens {
    let input = prompt.unwrap_or(total);
    let tokens = Tokens {
        input,
        cache_write: 0,
        cache_read: cached,
        output: (total - input).max(0),
    };
    tokens.without_cache_in_input()
}
