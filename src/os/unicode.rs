//! Gives a path one spelling where the system has several for it.

use std::path::PathBuf;

use unicode_normalization::UnicodeNormalization;

use super::System;

/// A path in the Unicode form in which paths are compared.
///
/// To macOS, `é` as one character and as `e` with an accent name the same file. The disk keeps
/// whichever it was given, while git prints the first, which is the form NFC.
pub fn normal_form(path: PathBuf) -> PathBuf {
    normal_form_on(System::CURRENT, path)
}

fn normal_form_on(system: System, path: PathBuf) -> PathBuf {
    if system == System::MacOs
        && let Some(text) = path.to_str()
        && !text.is_ascii()
    {
        return text.nfc().collect::<String>().into();
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_macos_takes_two_forms_for_one_name() {
        let composed = PathBuf::from("/caf\u{e9}/\u{d55c}");
        let decomposed = PathBuf::from("/cafe\u{301}/\u{1112}\u{1161}\u{11ab}");
        assert_eq!(normal_form_on(System::MacOs, decomposed.clone()), composed);
        assert_eq!(normal_form_on(System::MacOs, composed.clone()), composed);
        for system in [System::Linux, System::Windows] {
            assert_eq!(normal_form_on(system, decomposed.clone()), decomposed);
        }
    }
}
