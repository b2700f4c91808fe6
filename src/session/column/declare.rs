//! The macros with which every table declares its columns.

use super::field_type::FieldType;
use super::{Column, Value};
use crate::input::json::Json;

/// Declares a table: a constant for each column, and the list of them all in their order.
///
/// ```text
/// columns! {
///     pub static FILE_COLUMNS for File;
///
///     PATH = field!(path, "the file").fit(Fit::PATH),
///     EMPTY = computed!(empty: Bool, "whether it is empty", |file| Value::Bool(file.size == 0)),
/// }
/// ```
macro_rules! columns {
    ($visibility:vis static $table:ident for $row:ty; $($constant:ident = $column:expr,)+) => {
        $(
            $visibility static $constant: &$crate::session::column::Column<$row> = {
                // `field!` and `computed!` know the type of the rows by this name.
                type Row = $row;
                &$column
            };
        )+
        $visibility static $table: &[&$crate::session::column::Column<$row>] = &[$($constant),+];
    };
}
pub(crate) use columns;

/// A column that shows a field of the row. The field's type gives the column's type, and its way
/// back from JSON.
///
/// | Form | The field |
/// |---|---|
/// | `field!(pid, "…")` | `row.pid` |
/// | `field!(staged = status.is_staged, "…")` | `row.status.is_staged`, under another name |
/// | `field!(activity?.model, "…")` | `model` in `row.activity`, which is an `Option<Arc<_>>` |
/// | `field!(parent = parent?.id, "…")` | the same, under another name |
macro_rules! field {
    ($field:ident, $description:expr) => {
        field!($field = $field, $description)
    };
    ($part:ident?.$field:ident, $description:expr) => {
        field!($field = $part?.$field, $description)
    };
    ($name:ident = $part:ident?.$field:ident, $description:expr) => {
        $crate::session::column::Column::<Row>::for_field(
            stringify!($name),
            $description,
            |row| Some(&row.$part.as_ref()?.$field),
            |row| match &row.$part {
                Some(part) => $crate::session::column::FieldType::to_value(&part.$field),
                None => $crate::session::column::Value::Null,
            },
            |row, json| {
                if let Some(value) = $crate::session::column::FieldType::from_json(json) {
                    std::sync::Arc::make_mut(row.$part.get_or_insert_default()).$field = value;
                }
            },
        )
    };
    ($name:ident = $($path:ident).+, $description:expr) => {
        $crate::session::column::Column::<Row>::for_field(
            stringify!($name),
            $description,
            |row| Some(&row.$($path).+),
            |row| $crate::session::column::FieldType::to_value(&row.$($path).+),
            |row, json| {
                if let Some(value) = $crate::session::column::FieldType::from_json(json) {
                    row.$($path).+ = value;
                }
            },
        )
    };
}
pub(crate) use field;

/// A column whose value a function works out from the row, and is never read back from JSON.
macro_rules! computed {
    ($name:ident: $kind:ident, $description:expr, $get:expr) => {
        $crate::session::column::Column::<Row>::new(
            stringify!($name),
            $crate::session::column::Type::$kind,
            $description,
            $get,
        )
    };
}
pub(crate) use computed;

impl<T> Column<T> {
    /// Builds the column for [`field!`]. `_field` is never called: it only names the type `F`.
    pub const fn for_field<F: FieldType>(
        name: &'static str,
        description: &'static str,
        _field: fn(&T) -> Option<&F>,
        get: for<'a> fn(&'a T) -> Value<'a>,
        set: fn(&mut T, Json<'_>),
    ) -> Self {
        let mut column = Self::new(name, F::TYPE, description, get);
        column.heading.items = F::ITEMS;
        column.heading.words = F::words;
        column.set = set;
        column
    }
}
