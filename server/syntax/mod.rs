//! Symbols in source text.
