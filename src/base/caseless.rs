//! Compares texts as people read them, ignoring letter case, Unicode form and spacing.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

use super::text;

/// Turkish has an `I` with a dot and an `i` without one. People type either as a plain `i`.
pub const DOT_ABOVE: char = '\u{307}';
const DOTLESS_I: char = 'ı';

/// Returns the form that all spellings of a text share. Each run of white space becomes one space.
pub fn fold(raw: &str) -> String {
    let visible = text::visible_lines(raw);
    if visible.is_ascii() {
        return single_spaced(&visible.to_ascii_lowercase());
    }
    let mut folded = String::with_capacity(visible.len());
    for word in visible.split_inclusive(' ') {
        if word.is_ascii() {
            folded.push_str(word);
        } else {
            // The marks are composed again, or else `cafe` would be found in `café`, and one Korean
            // syllable in another.
            folded.extend(fold_and_decompose(word).nfc());
        }
    }
    folded.make_ascii_lowercase();
    single_spaced(&folded)
}

/// Folds the case of a word, and separates each mark from its letter.
fn fold_and_decompose(word: &str) -> String {
    let mut letters = String::with_capacity(word.len());
    for c in word.nfkd().default_case_fold().nfkd() {
        let is_variation_selector = ('\u{fe00}'..='\u{fe0f}').contains(&c);
        let is_dot_of_i = c == DOT_ABOVE && letters.ends_with('i');
        if is_variation_selector || is_dot_of_i {
            continue;
        }
        letters.push(if c == DOTLESS_I { 'i' } else { c });
    }
    letters
}

/// Whether two texts differ only in spelling. Two ASCII texts may differ only in letter case.
pub fn are_equal(a: &str, b: &str) -> bool {
    if a.eq_ignore_ascii_case(b) {
        return true;
    }
    if a.is_ascii() && b.is_ascii() {
        return false;
    }
    fold(a) == fold(b)
}

/// Replaces each run of white space with one space.
pub fn single_spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for c in text.chars() {
        if !c.is_whitespace() {
            spaced.push(c);
        } else if !spaced.ends_with(' ') {
            spaced.push(' ');
        }
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_text_fold_alike() {
        for (one, other) in [
            ("Straße", "STRASSE"),
            ("cafe\u{301}", "CAFÉ"),
            ("İstanbul ışık", "istanbul IŞIK"),
            ("κόσμος", "ΚΌΣΜΟΣ"),
            ("ﬁle ＡＢＣ ｶﾀ", "file abc カタ"),
            ("می\u{200c}خواهم ❤\u{fe0f}", "میخواهم ❤"),
            ("\x1b[31merror\x1b[0m:\n  failed", "error: failed"),
        ] {
            assert_eq!(fold(one), fold(other));
        }
        assert!(!fold("café").contains("cafe"));
        assert!(!fold("한").contains(&fold("하")));
    }
}
