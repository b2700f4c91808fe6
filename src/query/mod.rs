//! Chooses rows and columns, and orders them. Nothing here does I/O.

mod filter;
mod selection;
mod selector;
mod tree;

pub use filter::{Filter, ProjectFilter};
pub use selection::{Selection, default_order};
pub use selector::select;
pub use tree::arrange_as_tree;
