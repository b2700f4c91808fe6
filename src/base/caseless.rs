//! Compares texts as people read them: in any letter case and Unicode form, and however they are spaced.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

use super::text;

/// Turkish has an `I` with a dot and an `i` without one. People type either as a plain `i`.
pub const DOT_ABOVE: char = '\u{307}';
const DOTLESS_I: char = 'ı';

/// The form that all spellings of a text share. Each run of white space is one space.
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
            folded.extend(decomposed(word).nfc());
        }
    }
    folded.make_ascii_lowercase();
    single_spaced(&folded)
}

/// A word without its case, with each mark apart from its letter. Only once it is composed again is `cafe` no part
/// of `café`, and one Korean syllable no part of another.
fn decomposed(word: &str) -> String {
    let mut letters = String::with_capacity(word.len());
    for c in word.nfkd().default_case_fold().nfkd() {
        let is_variation_selector = ('\u{fe00}'..='\u{fe0f}').contains(&c);
        let is_dot_of_i = c == DOT_ABOVE && letters.ends_with('i');
        if !is_variation_selector && !is_dot_of_i {
            letters.push(if c == DOTLESS_I { 'i' } else { c });
        }
    }
    letters
}

pub fn are_equal(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || !(a.is_ascii() && b.is_ascii()) && fold(a) == fold(b)
}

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
        assert!(!fold("café").contains("cafe") && !fold("한").contains(&fold("하")));
    }
}
