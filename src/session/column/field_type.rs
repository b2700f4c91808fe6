//! How each type of field becomes a column's value, and comes back from untrusted JSON.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::value::{self, ListItems, Type, Value};
use crate::base::path::spelled;
use crate::base::text;
use crate::base::vocabulary::Vocabulary;
use crate::input::json::Json;
use crate::os::Pid;
use crate::session::activity::TurnError;
use crate::session::note::Notes;
use crate::session::state::WaitingFor;
use crate::session::{Bytes, Inferred, Key, Seconds, ShellLine, SocketMode};

/// The longest text that is read back. A note is several sentences, so this is more than the limit
/// for an agent's free text.
const MAX_CHARS: usize = 2000;

/// A type that a column's field can have.
pub trait FieldType: Sized {
    const TYPE: Type;
    const ITEMS: ListItems = ListItems::Texts;

    fn to_value(&self) -> Value<'_>;

    /// Returns `None` for JSON of another type.
    fn from_json(json: Json<'_>) -> Option<Self>;

    /// All the values of the type, if they are a few fixed words.
    fn words() -> Vec<&'static str> {
        Vec::new()
    }
}

impl<F: FieldType> FieldType for Option<F> {
    const TYPE: Type = F::TYPE;
    const ITEMS: ListItems = F::ITEMS;

    fn to_value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Null, F::to_value)
    }

    fn from_json(json: Json<'_>) -> Option<Self> {
        F::from_json(json).map(Some)
    }

    fn words() -> Vec<&'static str> {
        F::words()
    }
}

impl<V: Vocabulary> FieldType for V {
    const TYPE: Type = Type::Text;

    fn to_value(&self) -> Value<'_> {
        Value::word(*self)
    }

    fn from_json(json: Json<'_>) -> Option<Self> {
        Self::parse(&json.exact()?).ok()
    }

    fn words() -> Vec<&'static str> {
        value::words::<V>()
    }
}

/// Implements [`FieldType`] from lines of the form `field's type => column's type, to, from;`.
macro_rules! field_types {
    ($($field:ty => $kind:ident, |$this:ident| $to:expr, |$json:ident| $from:expr;)+) => {
        $(impl FieldType for $field {
            const TYPE: Type = Type::$kind;

            fn to_value(&self) -> Value<'_> {
                let $this = self;
                Value::$kind($to)
            }

            fn from_json($json: Json<'_>) -> Option<Self> {
                $from
            }
        })+
    };
}

fn path_text(path: &Path) -> Cow<'_, str> {
    match spelled(path) {
        Cow::Borrowed(path) => text::lossy(path.as_os_str().as_encoded_bytes()),
        Cow::Owned(path) => Cow::Owned(path.to_string_lossy().into_owned()),
    }
}

field_types! {
    String => Text,
        |text| text.into(),
        |json| text::clean_within(&json.exact()?, MAX_CHARS);
    Cow<'static, str> => Text,
        |text| Cow::Borrowed(text),
        |json| json.text().map(Cow::Owned);
    PathBuf => Text,
        |path| path_text(path),
        |json| json.path();
    ShellLine => Text,
        |line| line.as_str().into(),
        |json| ShellLine::parse(&json.exact()?);
    WaitingFor => Text,
        |reason| reason.words().into(),
        |json| json.text().map(WaitingFor::parse);
    TurnError => Text,
        |error| error.to_string().into(),
        |json| Some(TurnError::parse(&String::from_json(json)?));
    Key => Text,
        |key| key.to_string().into(),
        |json| Key::parse(&json.exact()?);
    SocketMode => Text,
        |mode| format!("{:03o}", mode.0).into(),
        |json| u32::from_str_radix(&json.exact()?, 8).ok().map(SocketMode);
    i64 => Int,
        |number| *number,
        |json| json.count();
    u32 => Int,
        |number| (*number).into(),
        |json| json.count()?.try_into().ok();
    Pid => Int,
        |pid| pid.get().into(),
        |json| json.pid();
    Bytes => Size,
        |bytes| bytes.0,
        |json| json.count().map(Bytes);
    f64 => Float,
        |number| *number,
        |json| json.number();
    bool => Bool,
        |truth| *truth,
        |json| (!json.is_null()).then_some(json.is_true());
    Timestamp => Time,
        |time| time.as_millisecond(),
        |json| json.time();
    Seconds => Duration,
        |seconds| seconds.0,
        |json| json.count().map(Seconds);
    SignedDuration => Duration,
        |duration| duration.as_secs(),
        |json| json.count().map(SignedDuration::from_secs);
    Vec<PathBuf> => List,
        |paths| paths.iter().map(|path| path_text(path)).collect(),
        |json| Some(json.items()?.into_iter().filter_map(Json::path).collect());
    Vec<String> => List,
        |texts| texts.iter().map(Into::into).collect(),
        |json| Some(json.items()?.into_iter().filter_map(Json::text).collect());
}

/// TCP ports.
impl FieldType for Vec<u16> {
    const TYPE: Type = Type::List;
    const ITEMS: ListItems = ListItems::Ports;

    fn to_value(&self) -> Value<'_> {
        Value::list(self.iter().map(u16::to_string))
    }

    fn from_json(json: Json<'_>) -> Option<Self> {
        let items = json.items()?;
        let ports = items.iter().filter_map(|port| port.exact()?.parse().ok());
        Some(ports.collect())
    }
}

impl FieldType for Inferred {
    const TYPE: Type = Type::List;

    fn to_value(&self) -> Value<'_> {
        Value::list(self.iter_names().map(|(name, _)| name.to_lowercase()))
    }

    fn from_json(json: Json<'_>) -> Option<Self> {
        let names = json.items()?;
        let flags = names
            .iter()
            .filter_map(|name| Self::from_name(&name.exact()?.to_uppercase()));
        Some(flags.collect())
    }
}

impl FieldType for Notes {
    const TYPE: Type = Type::Text;

    fn to_value(&self) -> Value<'_> {
        Value::text(self.text())
    }

    fn from_json(json: Json<'_>) -> Option<Self> {
        Some(Self::parse(&String::from_json(json)?))
    }
}
