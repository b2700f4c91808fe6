//! What the requests to a model have used, in words that fit every agent.

use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU64;
use std::ops::AddAssign;
use std::sync::Arc;

use jiff::Timestamp;

/// Counts of tokens. No token is in two of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tokens {
    /// The part of the prompt that had nothing to do with the cache.
    pub input: i64,
    pub cache_write: i64,
    pub cache_read: i64,
    /// The reply, with the model's thinking.
    pub output: i64,
}

impl Tokens {
    /// Takes the cached tokens out of `input`, for an API that counts them there too.
    pub fn without_cache_in_input(self) -> Self {
        let cache_read = self.cache_read.min(self.input);
        let cache_write = self.cache_write.min(self.input - cache_read);
        Self {
            input: self.input - cache_read - cache_write,
            cache_write,
            cache_read,
            output: self.output,
        }
    }

    pub fn prompt(self) -> i64 {
        let cached = self.cache_write.saturating_add(self.cache_read);
        self.input.saturating_add(cached)
    }

    pub fn total(self) -> i64 {
        self.prompt().saturating_add(self.output)
    }

    /// What these counts have more than the `other` ones. Nothing, unless their total is higher.
    pub fn beyond(self, other: Self) -> Self {
        let mut left = (self.total() - other.total()).max(0);
        let mut take = |own: i64, theirs: i64| {
            let taken = (own - theirs).clamp(0, left);
            left -= taken;
            taken
        };
        Self {
            input: take(self.input, other.input),
            cache_write: take(self.cache_write, other.cache_write),
            cache_read: take(self.cache_read, other.cache_read),
            output: take(self.output, other.output),
        }
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.cache_write = self.cache_write.saturating_add(other.cache_write);
        self.cache_read = self.cache_read.saturating_add(other.cache_read);
        self.output = self.output.saturating_add(other.output);
    }
}

/// Stands for an agent's id in eight bytes, since a year of logs has millions of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RequestId(NonZeroU64);

impl RequestId {
    pub fn of(parts: impl Hash) -> Self {
        let hash = foldhash::quality::FixedState::default().hash_one(parts);
        Self(NonZeroU64::new(hash).unwrap_or(NonZeroU64::MAX))
    }
}

/// One request to a model, or the sum of several if the agent logs no less than that.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// Of a session's entries with one id, the largest counts.
    pub id: Option<RequestId>,
    /// A parser gives this only if the line has another time, or none.
    pub time: Option<Timestamp>,
    /// If a parser gives none, the model is that of the last [`Entry::Model`](super::Entry).
    pub model: Option<Arc<str>>,
    pub tokens: Tokens,
    /// The part of `tokens.cache_write` that is kept for an hour, at a higher price.
    pub long_cache_write: i64,
    /// Whether it ran in the model's fast mode, at a higher price.
    pub is_fast: bool,
    pub count: RequestCount,
    /// In US dollars, by the agent.
    pub cost: Option<f64>,
    /// Names the sum of which `cost` is a share, if the agent has priced only that sum.
    pub share_of: Option<RequestId>,
    pub counts_in: CountsIn,
    /// Whether the log says that it has copied the request from another session's.
    pub is_copy: bool,
    /// Whether the agent leaves the request out of the session's [`RunningTotal`].
    pub is_outside_total: bool,
}

impl Request {
    pub fn with_model(mut self, model: Option<String>) -> Self {
        self.model = model.map(Arc::from);
        self
    }

    /// What the request has in common with its copy in a fork's log. The counts are part of it,
    /// since some local servers repeat their ids.
    pub fn fingerprint(&self) -> RequestId {
        match self.id {
            Some(id) => RequestId::of((id, self.tokens)),
            None => RequestId::of((self.time, self.tokens)),
        }
    }
}

/// How many requests a [`Request`] stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum RequestCount {
    #[default]
    One,
    Exactly(i64),
    Unknown,
}

impl RequestCount {
    pub fn new(count: Option<i64>) -> Self {
        count.map_or(Self::Unknown, Self::Exactly)
    }

    pub fn at_least(self) -> i64 {
        match self {
            Self::One | Self::Unknown => 1,
            Self::Exactly(count) => count,
        }
    }
}

/// The figures that a request is part of. They differ for what a fork has from its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CountsIn {
    #[default]
    Both,
    /// Only the fork's own total. The copy can't be matched with the parent's request.
    Session,
    /// Only the sums over sessions, since the agent starts the fork's total at zero.
    Usage,
}

/// The agent's own sum of the requests so far, sub-agents' included. It may have requests that the
/// log lacks, and the only word on their cost.
#[derive(Clone, Debug, Default)]
pub struct RunningTotal {
    /// When the agent began to count. A total goes on from the last one with the same beginning.
    /// Without a beginning, it has only what has happened since the total before it.
    pub began: Option<Timestamp>,
    /// A sum for each model.
    pub sums: Vec<Request>,
}

/// Rounds a sum of costs to millionths. `None` for one that is too large for a number.
pub fn round_cost(dollars: f64) -> Option<f64> {
    Some((dollars * 1e6).round() / 1e6).filter(|rounded| rounded.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens([input, cache_write, cache_read, output]: [i64; 4]) -> Tokens {
        Tokens {
            input,
            cache_write,
            cache_read,
            output,
        }
    }

    #[test]
    fn taking_the_cache_out_of_the_input_keeps_the_prompts_size() {
        for (logged, apart) in [
            ([100, 10, 60, 5], [30, 10, 60, 5]),
            ([50, 10, 60, 5], [0, 0, 50, 5]),
        ] {
            assert_eq!(tokens(logged).without_cache_in_input(), tokens(apart));
        }
    }

    #[test]
    fn what_lies_beyond_is_the_difference_of_the_totals() {
        for (more, less, beyond) in [
            ([9, 9, 9, 9], [1, 2, 3, 4], [8, 7, 6, 5]),
            ([99, 0, 0, 0], [10, 0, 0, 9], [80, 0, 0, 0]),
            ([9, 0, 0, 0], [1, 0, 20, 0], [0, 0, 0, 0]),
        ] {
            assert_eq!(tokens(more).beyond(tokens(less)), tokens(beyond));
        }
    }
}
