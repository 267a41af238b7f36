//! Outlines and stale uses, in every language.

mod uses;
