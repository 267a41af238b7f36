//! Symbols in source text. This module does no I/O and never branches on a language's name.

mod captures;
mod document;
mod edits;
mod excerpt;
mod language;
mod outline;
mod parse;
mod recover;
mod scan;
mod text;
pub mod uses;

pub use self::document::Document;
pub use self::language::{FINGERPRINT, Language};
pub use self::outline::{Definition, Kind, Outline};
