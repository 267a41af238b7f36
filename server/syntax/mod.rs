//! Symbols in source text. This module does no I/O and never branches on a language's name.

pub mod bodies;
mod captures;
mod definitions;
mod document;
pub mod duplicates;
mod language;
mod literals;
mod marks;
pub mod mentions;
mod outline;
mod parse;
mod scan;
mod table;
mod text;
pub mod uses;

pub use self::document::Document;
pub use self::language::{Content, FINGERPRINT, Language};
pub use self::literals::{shared_name, without_values};
pub use self::outline::{Definition, Kind, Outline};
