//! Measures how random a word looks, by its pairs of neighbouring characters.

/// For each letter from a to z, the letters that often follow it in English and in programs.
#[rustfmt::skip]
const COMMON_FOLLOWERS: [&str; 26] = [
    /* a */ "bcdfgiklmnprstuvwxy",
    /* b */ "aeilorsuy",
    /* c */ "acehiklortu",
    /* d */ "adeilorsu",
    /* e */ "abcdefgilmnopqrstvwxy",
    /* f */ "aefilortu",
    /* g */ "aeghilnorsu",
    /* h */ "aeiortu",
    /* i */ "abcdefglmnoprstvxz",
    /* j */ "aeosu",
    /* k */ "aeis",
    /* l */ "adeilostuy",
    /* m */ "abeimopsu",
    /* n */ "acdefgiklnostuvy",
    /* o */ "abcdfgiklmnoprstuvw",
    /* p */ "aehiloprstuy",
    /* q */ "u",
    /* r */ "acdefgiklmnoprstuvy",
    /* s */ "acehiklmopstuy",
    /* t */ "acehiloprstuy",
    /* u */ "abcdegilmnprst",
    /* v */ "aeio",
    /* w */ "aehinors",
    /* x */ "eipt",
    /* y */ "nps",
    /* z */ "aei",
];

/// No test asks for a higher score, so counting stops here.
const TOP_SCORE: i32 = 8;

/// Whether a word is random enough to be a secret with no other evidence.
pub fn looks_random(word: &str) -> bool {
    score(word) == TOP_SCORE
}

/// Whether a word is random enough to be a secret, if a name or a prefix suggests that it is one.
pub fn looks_somewhat_random(word: &str) -> bool {
    score(word) >= 6
}

/// Whether a word is more random than the names in a program are.
pub fn looks_slightly_random(word: &str) -> bool {
    score(word) >= 3
}

pub fn looks_like_english(word: &str) -> bool {
    score(word) <= 1
}

/// Counts by how many the rare pairs outnumber the common ones, in the part of the word where they
/// do so most.
fn score(word: &str) -> i32 {
    let mut best = 0;
    let mut current = 0;
    for pair in word.as_bytes().windows(2) {
        current = (current + score_pair(pair[0], pair[1])).max(0);
        best = best.max(current);
        if best == TOP_SCORE {
            break;
        }
    }
    best
}

/// Returns 1 for a rare pair of characters, -1 for a common one, and 0 for one that tells nothing.
fn score_pair(first: u8, second: u8) -> i32 {
    let has_punctuation = !first.is_ascii_alphanumeric() || !second.is_ascii_alphanumeric();
    let is_number = first.is_ascii_digit() && second.is_ascii_digit();
    if has_punctuation || is_number {
        0
    } else if is_common_pair(first, second) {
        -1
    } else {
        1
    }
}

fn is_common_pair(first: u8, second: u8) -> bool {
    let are_letters = first.is_ascii_alphabetic() && second.is_ascii_alphabetic();
    let starts_new_word = first.is_ascii_lowercase() && second.is_ascii_uppercase();
    if !are_letters || starts_new_word {
        return false;
    }
    let followers = COMMON_FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')];
    followers.as_bytes().contains(&second.to_ascii_lowercase())
}
