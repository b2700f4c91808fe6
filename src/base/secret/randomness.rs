//! Measures how random a word looks, by its pairs of neighbouring characters.

/// The least [`score`] of a random word.
pub const THRESHOLD: i32 = 8;

/// For each letter from a to z, the letters that often follow it in English and in programs.
#[rustfmt::skip]
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy", "aeilorsuy", "acehiklortu", "adeilorsu", "abcdefgilmnopqrstvwxy", "aefilortu", "aeghilnorsu",
    "aeiortu", "abcdefglmnoprstvxz", "aeosu", "aeis", "adeilostuy", "abeimopsu", "acdefgiklnostuvy", "abcdfgiklmnoprstuvw",
    "aehiloprstuy", "u", "acdefgiklmnoprstuvy", "acehiklmopstuy", "acehiloprstuy", "abcdegilmnprst", "aeio", "aehinors", "eipt",
    "nps", "aei",
];

pub fn looks_random(word: &str) -> bool {
    score(word) >= THRESHOLD
}

/// By how many the odd pairs of characters outnumber the usual ones, in the stretch where they do so most.
pub fn score(word: &str) -> i32 {
    let mut best = 0;
    let mut score = 0;
    for pair in word.as_bytes().windows(2) {
        score = (score + oddness(pair[0], pair[1])).max(0);
        best = best.max(score);
    }
    best
}

/// 1 for two characters that seldom follow each other within a word or a number, and -1 for two that often do.
fn oddness(first: u8, second: u8) -> i32 {
    if !first.is_ascii_alphanumeric()
        || !second.is_ascii_alphanumeric()
        || first.is_ascii_digit() && second.is_ascii_digit()
    {
        return 0;
    }
    let is_one_word = first.is_ascii_alphabetic()
        && second.is_ascii_alphabetic()
        && !(first.is_ascii_lowercase() && second.is_ascii_uppercase());
    let followers = || FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')].as_bytes();
    if is_one_word && followers().contains(&second.to_ascii_lowercase()) {
        -1
    } else {
        1
    }
}
