//! Symbols in source text. This module does no I/O and never branches on a language's name.

mod document;
mod edits;
mod excerpt;
mod language;
mod mend;
mod outline;
mod parse;
mod roles;
mod scan;
mod text;
pub mod uses;

pub use document::Document;
pub use language::{FINGERPRINT, Language};
pub use outline::{Definition, Kind, Outline};
