//! The policy: whether a line that has vanished is lost, or was just worked on further.

/// What has become of a line of uncommitted work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Most of its words are still there.
    Edited,
    /// Other text stands in its place.
    Replaced,
    /// Nothing stands in its place but what is committed.
    Dropped,
}

/// How a file was changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Means {
    /// A tool that spells the text that it takes out, or an append.
    EditTool,
    /// A command that changes parts of the file, as `sed -i` does.
    Rewrite,
    /// A tool or a command that writes the whole file.
    Overwrite,
    /// A removal, or one of git's ways to discard changes.
    Discard,
    /// A program that doesn't name the file.
    Program,
    /// No session's call, and so most likely a person.
    Hand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub means: Means,
    /// The index of the session that made the change, if one is known to have.
    pub session: Option<usize>,
}

/// One vanished line.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub fate: Fate,
    pub means: Means,
    /// Whoever changed the file had written the line.
    pub is_by_owner: bool,
    /// The line was only inferred to be its owner's, as a build's output is.
    pub is_generated: bool,
    /// None of the file's uncommitted lines is left, even edited.
    pub is_all_gone: bool,
    /// Those lines are more than somebody rewrites in passing.
    pub is_much: bool,
    /// All of them were dropped.
    pub is_wiped: bool,
}

pub fn is_lost(case: Case) -> bool {
    match case.means {
        Means::EditTool => false,
        Means::Discard => true,
        _ if case.is_wiped => true,
        Means::Overwrite => !case.is_by_owner,
        _ if case.fate == Fate::Edited => false,
        Means::Rewrite => !case.is_by_owner,
        Means::Program => !case.is_generated && (!case.is_by_owner || case.is_all_gone),
        Means::Hand if case.is_all_gone && case.is_much => true,
        Means::Hand => !case.is_by_owner && case.fate == Fate::Dropped,
    }
}

#[cfg(test)]
mod tests {
    use super::Fate::*;
    use super::Means::*;
    use super::*;

    #[test]
    fn a_line_is_lost_unless_it_was_worked_on_further() {
        for (means, fate, facts, expected) in [
            (EditTool, Dropped, "wiped", false),
            (Discard, Dropped, "own", true),
            (Hand, Dropped, "own wiped", true),
            (Program, Dropped, "own generated wiped", true),
            (Overwrite, Edited, "", true),
            (Overwrite, Replaced, "own all", false),
            (Rewrite, Edited, "", false),
            (Rewrite, Dropped, "", true),
            (Rewrite, Dropped, "own", false),
            (Program, Edited, "", false),
            (Program, Replaced, "", true),
            (Program, Replaced, "own", false),
            (Program, Replaced, "own all", true),
            (Program, Replaced, "generated all", false),
            (Hand, Replaced, "all", false),
            (Hand, Replaced, "own all much", true),
            (Hand, Dropped, "", true),
            (Hand, Dropped, "own", false),
        ] {
            let case = Case {
                fate,
                means,
                is_by_owner: facts.contains("own"),
                is_generated: facts.contains("generated"),
                is_all_gone: facts.contains("all") || facts.contains("wiped"),
                is_much: facts.contains("much"),
                is_wiped: facts.contains("wiped"),
            };
            assert_eq!(is_lost(case), expected, "{case:?}");
        }
    }
}
