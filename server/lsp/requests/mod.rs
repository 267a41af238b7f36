//! Answers to requests, each drawn from a document's latest view.

mod actions;
mod hover;
mod lenses;

pub use actions::{Offer, actions};
pub use hover::hover;
pub use lenses::{lens, lenses};
