//! The remarks in a session's `note`.

const SEPARATOR: &str = "; ";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    IdFromStart,
    IdFromActivity,
    /// Anything odd, in plain words.
    Other(String),
}

impl Note {
    fn parse(text: &str) -> Self {
        for note in [Self::IdFromStart, Self::IdFromActivity] {
            if note.text() == text {
                return note;
            }
        }
        Self::Other(text.to_owned())
    }

    pub fn text(&self) -> &str {
        match self {
            Self::IdFromStart => "id inferred from its directory and start time",
            Self::IdFromActivity => "id inferred from its directory and its later activity",
            Self::Other(text) => text,
        }
    }

    /// Whether some agents have this note on every session. The `inferred` column says the same.
    pub fn is_routine(&self) -> bool {
        !matches!(self, Self::Other(_))
    }
}

impl<T: Into<String>> From<T> for Note {
    fn from(text: T) -> Self {
        Self::Other(text.into())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Notes(pub Vec<Note>);

impl Notes {
    pub fn one(note: impl Into<Note>) -> Self {
        Self(vec![note.into()])
    }

    /// Reads the `note` column of another host's row.
    pub fn parse(column: &str) -> Self {
        Self(column.split(SEPARATOR).map(Note::parse).collect())
    }

    /// All notes as one text. `None` if there are none.
    pub fn text(&self) -> Option<String> {
        self.text_where(|_| true)
    }

    /// The notes that `keep` accepts, as one text.
    pub fn text_where(&self, keep: impl Fn(&Note) -> bool) -> Option<String> {
        let texts: Vec<_> = self
            .0
            .iter()
            .filter(|note| keep(note))
            .map(Note::text)
            .collect();
        if texts.is_empty() {
            return None;
        }
        Some(texts.join(SEPARATOR))
    }
}
