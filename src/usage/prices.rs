//! A price file in LiteLLM's format: a JSON object with an object of prices for each model.

use std::collections::{BTreeSet, HashMap};

use super::row::UsageRow;
use crate::input::Fault;
use crate::input::json::{self, Object};

/// The entry that explains the format, with prices of zero.
const SAMPLE_ENTRY: &str = "sample_spec";
const INPUT: &str = "input_cost_per_token";
const OUTPUT: &str = "output_cost_per_token";
const CACHE_READ: &str = "cache_read_input_token_cost";
const CACHE_WRITE: &str = "cache_creation_input_token_cost";
const LONG_CACHE_WRITE: &str = "cache_creation_input_token_cost_above_1hr";

pub struct PriceList {
    /// By the whole name in the file, such as `azure/gpt-5`, in its [`plain`] spelling.
    by_name: HashMap<String, ModelPrices>,
}

#[derive(Debug, PartialEq)]
struct ModelPrices {
    /// The first is for prompts of any size, and each further one for larger prompts.
    tiers: Vec<Tier>,
    fast_factor: f64,
}

/// US dollars for each token. They apply to the whole of a request whose prompt is large enough.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Tier {
    prompt_above: i64,
    input: f64,
    output: f64,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
    long_cache_write: Option<f64>,
}

impl PriceList {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let mut by_name = HashMap::new();
        for (name, entry) in json::object(text)?.fields() {
            if name != SAMPLE_ENTRY
                && let Some(prices) = parse_model(&entry.object())
            {
                by_name.insert(plain(name), prices);
            }
        }
        if by_name.is_empty() {
            return Err(Fault::Shape(
                "no model in it has input_cost_per_token and output_cost_per_token as numbers",
            ));
        }
        Ok(Self { by_name })
    }

    /// The sizes of a prompt above which some price changes, in ascending order.
    pub fn prompt_limits(&self) -> Vec<i64> {
        let tiers = self.by_name.values().flat_map(|prices| &prices.tiers);
        let limits: BTreeSet<_> = tiers.map(|tier| tier.prompt_above).collect();
        limits.into_iter().collect()
    }

    /// Prices the parts that have no cost. Returns the models that the file lacks.
    pub fn fill_in(&self, parts: &mut [UsageRow]) -> BTreeSet<String> {
        let mut found = HashMap::new();
        let mut missing = BTreeSet::new();
        for part in parts.iter_mut().filter(|part| part.cost.is_none()) {
            let Some(model) = part.rate.model.clone() else {
                continue;
            };
            match *found
                .entry(model.clone())
                .or_insert_with(|| self.find(&model))
            {
                Some(prices) => {
                    part.cost = Some(prices.cost_of(part));
                    part.requests_without_cost = 0;
                    part.is_cost_inferred = true;
                }
                None => _ = missing.insert(model),
            }
        }
        missing
    }

    /// The agent's name for a model may have a provider in front that the file's lacks, or the
    /// other way round.
    fn find(&self, model: &str) -> Option<&ModelPrices> {
        let whole_name = plain(model);
        let mut name = whole_name.as_str();
        loop {
            if let Some(prices) = self.by_name.get(name) {
                return Some(prices);
            }
            match name.split_once('/') {
                Some((_provider, rest)) => name = rest,
                None => return self.find_among_providers(name),
            }
        }
    }

    /// The prices for input and output on which the most providers of a model agree.
    fn find_among_providers(&self, name: &str) -> Option<&ModelPrices> {
        let ending = format!("/{name}");
        let is_offer = |(listed, _): &(&String, _)| listed.ends_with(&ending);
        let mut offers: Vec<_> = self.by_name.iter().filter(is_offer).collect();
        offers.sort_by_key(|(listed, _)| *listed);
        let base = |prices: &ModelPrices| (prices.tiers[0].input, prices.tiers[0].output);
        let rank = |prices: &&ModelPrices| {
            let agreeing = offers
                .iter()
                .filter(|(_, other)| base(other) == base(prices));
            (agreeing.count(), prices.tiers[0].cache_read.is_some())
        };
        offers.iter().map(|(_, prices)| *prices).max_by_key(rank)
    }
}

/// Some agents write a version as `4.5` where the file has `4-5`.
fn plain(name: &str) -> String {
    name.trim().to_lowercase().replace('.', "-")
}

impl ModelPrices {
    fn cost_of(&self, part: &UsageRow) -> f64 {
        let applies = |tier: &&Tier| tier.prompt_above <= part.rate.prompt_above;
        let tier = self.tiers.iter().rfind(applies).unwrap_or(&self.tiers[0]);
        let cache_write = tier.cache_write.unwrap_or(tier.input);
        let tokens = part.tokens;
        let charges = [
            (tokens.input, tier.input),
            (tokens.output, tier.output),
            (tokens.cache_read, tier.cache_read.unwrap_or(tier.input)),
            (tokens.cache_write - part.long_cache_write, cache_write),
            (
                part.long_cache_write,
                tier.long_cache_write.unwrap_or(cache_write),
            ),
        ];
        let mut cost = 0.0;
        for (count, price) in charges {
            cost += count as f64 * price;
        }
        if part.rate.is_fast {
            cost *= self.fast_factor;
        }
        cost
    }
}

/// `None` for an entry that has no prices for tokens, such as a model for images.
fn parse_model(entry: &Object<'_>) -> Option<ModelPrices> {
    // Passing over a broken price for the cache would charge ten times as much for those tokens.
    for name in [CACHE_READ, CACHE_WRITE, LONG_CACHE_WRITE] {
        if !entry.get(name).is_null() && price(entry, name).is_none() {
            return None;
        }
    }
    let mut tiers = parse_tiers_by_range(entry);
    if tiers.is_empty() {
        tiers = parse_tiers_by_suffix(entry)?;
    }
    tiers.sort_by_key(|tier| tier.prompt_above);
    let factors = entry.get("provider_specific_entry").object();
    Some(ModelPrices {
        tiers,
        fast_factor: price(&factors, "fast").unwrap_or(1.0),
    })
}

/// Tiers in the form `"tiered_pricing": [{"range": [0, 256000], ..}, ..]`.
fn parse_tiers_by_range(entry: &Object<'_>) -> Vec<Tier> {
    let parse = |tier: Object<'_>| {
        let prompt_above = tier.get("range").items()?.first()?.count()?;
        parse_tier(prompt_above, |name| price(&tier, name))
    };
    entry
        .get("tiered_pricing")
        .objects()
        .filter_map(parse)
        .collect()
}

/// The plain prices, and those in the form `input_cost_per_token_above_200k_tokens`.
fn parse_tiers_by_suffix(entry: &Object<'_>) -> Option<Vec<Tier>> {
    let mut tiers = vec![parse_tier(0, |name| price(entry, name))?];
    for (field, _) in entry.fields() {
        if let Some(suffix) = field.strip_prefix(INPUT)
            && let Some(limit) = parse_limit(suffix)
        {
            let find = |name: &str| price(entry, &format!("{name}{suffix}")).or(price(entry, name));
            tiers.extend(parse_tier(limit, find));
        }
    }
    Some(tiers)
}

fn parse_limit(suffix: &str) -> Option<i64> {
    let thousands = suffix.strip_prefix("_above_")?.strip_suffix("k_tokens")?;
    Some(i64::from(thousands.parse::<u32>().ok()?) * 1000)
}

fn parse_tier(prompt_above: i64, find: impl Fn(&str) -> Option<f64>) -> Option<Tier> {
    Some(Tier {
        prompt_above,
        input: find(INPUT)?,
        output: find(OUTPUT)?,
        cache_read: find(CACHE_READ),
        cache_write: find(CACHE_WRITE),
        long_cache_write: find(LONG_CACHE_WRITE),
    })
}

/// LiteLLM also takes a number in quotes.
fn price(entry: &Object<'_>, name: &str) -> Option<f64> {
    let number: f64 = entry.get(name).source().trim_matches('"').parse().ok()?;
    Some(number).filter(|number| number.is_finite() && *number >= 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::request::Tokens;
    use crate::usage::row::Rate;

    const FILE: &str = r#"{
        "sample_spec": {"input_cost_per_token": 0, "output_cost_per_token": 0},
        "plain": {"input_cost_per_token": 1, "output_cost_per_token": "2e0"},
        "big-4-5": {"input_cost_per_token": 1, "output_cost_per_token": 2,
            "cache_read_input_token_cost": 3, "cache_creation_input_token_cost": 4,
            "cache_creation_input_token_cost_above_1hr": 5,
            "input_cost_per_token_above_200k_tokens": 6, "output_cost_per_token_above_200k_tokens": 7,
            "cache_creation_input_token_cost_above_1hr_above_200k_tokens": 8,
            "input_cost_per_token_above_200k_tokens_batches": 9, "provider_specific_entry": {"fast": 2}},
        "maker/ranged": {"tiered_pricing": [
            {"range": [32000.0, 128000.0], "input_cost_per_token": 3, "output_cost_per_token": 4},
            {"range": [0, 32000.0], "input_cost_per_token": 1, "output_cost_per_token": 2}]},
        "a/sold": {"input_cost_per_token": 9, "output_cost_per_token": 9},
        "b/sold": {"input_cost_per_token": 2, "output_cost_per_token": 3},
        "c/eu/sold": {"input_cost_per_token": 2, "output_cost_per_token": 3},
        "broken": {"input_cost_per_token": 1, "output_cost_per_token": 1, "cache_read_input_token_cost": "$1"},
        "painter": {"input_cost_per_pixel": 1},
        "negative": {"input_cost_per_token": -1, "output_cost_per_token": 1}
    }"#;

    /// The digits of the cost are the prices of input, output, a read, a write and a long write.
    fn cost(model: &str, prompt_above: i64, is_fast: bool) -> Option<f64> {
        let mut parts = [UsageRow {
            tokens: Tokens {
                input: 10_000,
                output: 1000,
                cache_read: 100,
                cache_write: 11,
            },
            long_cache_write: 1,
            rate: Rate {
                model: Some(model.to_owned()),
                prompt_above,
                is_fast,
            },
            ..UsageRow::default()
        }];
        let missing = PriceList::parse(FILE).unwrap().fill_in(&mut parts);
        assert_eq!(missing.is_empty(), parts[0].cost.is_some());
        parts[0].cost
    }

    #[test]
    fn each_kind_of_token_has_its_price_in_the_prompts_tier() {
        assert_eq!(
            PriceList::parse(FILE).unwrap().prompt_limits(),
            [0, 32_000, 200_000]
        );
        assert_eq!(cost("plain", 200_000, true), Some(12111.0));
        assert_eq!(cost("big-4-5", 32_000, false), Some(12345.0));
        assert_eq!(cost("big-4-5", 200_000, false), Some(67348.0));
        assert_eq!(cost("big-4-5", 0, true), Some(24690.0));
        assert_eq!(cost("ranged", 0, false), Some(12111.0));
        assert_eq!(cost("ranged", 200_000, false), Some(34333.0));
    }

    #[test]
    fn a_model_is_found_with_or_without_its_provider_but_not_by_a_part_of_its_name() {
        assert_eq!(cost("router/Big-4.5", 0, false), Some(12345.0));
        assert_eq!(cost("a/sold", 0, false), Some(99999.0));
        assert_eq!(cost("sold", 0, false), Some(23222.0));
        for model in [
            "big",
            "big-4-5-mini",
            "old",
            "painter",
            "broken",
            "negative",
            "sample_spec",
        ] {
            assert_eq!(cost(model, 0, false), None, "{model}");
        }
    }
}
