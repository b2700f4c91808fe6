//! How each type of field becomes a value, and comes back from JSON that may be anybody's.

use std::borrow::Cow;
use std::path::PathBuf;

use jiff::Timestamp;

use super::{Type, Value};
use crate::base::text;
use crate::base::vocabulary::Vocabulary;
use crate::input::json::Json;
use crate::os::Pid;
use crate::session::activity::TurnError;
use crate::session::note::Notes;
use crate::session::state::WaitingFor;
use crate::session::{Bytes, Inferred, Key, Seconds, ShellLine, SocketMode};

/// A note is several sentences, and so longer than an agent's free text.
const MAX_CHARS: usize = 2000;

pub trait Cell: Sized {
    const TYPE: Type;

    fn value(&self) -> Value<'_>;

    /// `None` for a value of another type.
    fn read(json: Json<'_>) -> Option<Self>;
}

impl<C: Cell> Cell for Option<C> {
    const TYPE: Type = C::TYPE;

    fn value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Null, C::value)
    }

    fn read(json: Json<'_>) -> Option<Self> {
        C::read(json).map(Some)
    }
}

impl<V: Vocabulary> Cell for V {
    const TYPE: Type = Type::Text;

    fn value(&self) -> Value<'_> {
        Value::word(*self)
    }

    fn read(json: Json<'_>) -> Option<Self> {
        Self::parse(&json.exact()?).ok()
    }
}

macro_rules! cells {
    ($($field:ty: $kind:ident, |$this:ident| $value:expr, |$json:ident| $read:expr;)+) => {$(
        impl Cell for $field {
            const TYPE: Type = Type::$kind;

            fn value(&self) -> Value<'_> {
                let $this = self;
                Value::$kind($value)
            }

            fn read($json: Json<'_>) -> Option<Self> {
                $read
            }
        }
    )+};
}

cells! {
    String: Text, |text| text.into(), |json| text::clean_within(&json.exact()?, MAX_CHARS);
    Cow<'static, str>: Text, |text| Cow::Borrowed(text), |json| json.text().map(Cow::Owned);
    PathBuf: Text, |path| text::lossy(path.as_os_str().as_encoded_bytes()), |json| json.path();
    ShellLine: Text, |line| line.as_str().into(), |json| ShellLine::parse(&json.exact()?);
    WaitingFor: Text, |reason| reason.words().into(), |json| json.text().map(WaitingFor::parse);
    TurnError: Text, |error| error.to_string().into(), |json| Some(TurnError::parse(&String::read(json)?));
    Key: Text, |key| key.to_string().into(), |json| Key::parse(&json.exact()?);
    SocketMode: Text, |mode| format!("{:03o}", mode.0).into(),
        |json| u32::from_str_radix(&json.exact()?, 8).ok().map(SocketMode);
    i64: Int, |number| *number, |json| json.count();
    u32: Int, |number| (*number).into(), |json| json.count()?.try_into().ok();
    Bytes: Size, |bytes| bytes.0, |json| json.count().map(Bytes);
    Pid: Int, |pid| pid.get().into(), |json| json.pid();
    f64: Float, |number| *number, |json| json.number();
    bool: Bool, |truth| *truth, |json| Some(json.is_true());
    Timestamp: Time, |time| time.as_millisecond(), |json| json.time();
    Seconds: Duration, |seconds| seconds.0, |json| json.count().map(Seconds);
    Vec<PathBuf>: List, |paths| paths.iter().map(|path| path.to_string_lossy()).collect(),
        |json| Some(json.items()?.into_iter().filter_map(Json::path).collect());
    Vec<String>: List, |texts| texts.iter().map(Into::into).collect(),
        |json| Some(json.items()?.into_iter().filter_map(Json::text).collect());
    Vec<u16>: List, |ports| ports.iter().map(|port| port.to_string().into()).collect(),
        |json| Some(json.items()?.iter().filter_map(|port| port.exact()?.parse().ok()).collect());
}

impl Cell for Inferred {
    const TYPE: Type = Type::List;

    fn value(&self) -> Value<'_> {
        Value::List(
            self.iter_names()
                .map(|(name, _)| name.to_lowercase().into())
                .collect(),
        )
    }

    fn read(json: Json<'_>) -> Option<Self> {
        Some(
            json.items()?
                .iter()
                .filter_map(|name| Self::from_name(&name.exact()?.to_uppercase()))
                .collect(),
        )
    }
}

impl Cell for Notes {
    const TYPE: Type = Type::Text;

    fn value(&self) -> Value<'_> {
        Value::text(self.text())
    }

    fn read(json: Json<'_>) -> Option<Self> {
        Some(Self::parse(&String::read(json)?))
    }
}
