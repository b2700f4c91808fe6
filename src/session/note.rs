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
    pub fn text(&self) -> &str {
        match self {
            Self::IdFromStart => "id inferred from its directory and start time",
            Self::IdFromActivity => "id inferred from its directory and its later activity",
            Self::Other(text) => text,
        }
    }

    /// Some agents have such a note on every session, and the `inferred` column says as much.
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
        let note = |text: &str| {
            let routine = [Note::IdFromStart, Note::IdFromActivity]
                .into_iter()
                .find(|note| note.text() == text);
            routine.unwrap_or_else(|| text.into())
        };
        Self(column.split(SEPARATOR).map(note).collect())
    }

    /// All of them as one text, if there is any.
    pub fn text(&self) -> Option<String> {
        self.text_of(|_| true)
    }

    pub fn text_of(&self, keep: impl Fn(&Note) -> bool) -> Option<String> {
        let texts: Vec<_> = self
            .0
            .iter()
            .filter(|note| keep(note))
            .map(Note::text)
            .collect();
        (!texts.is_empty()).then(|| texts.join(SEPARATOR))
    }
}
