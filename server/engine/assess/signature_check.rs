//! Checks my definitions against the shapes that my contract promises for them.

use std::collections::HashMap;

use parking_lot::Mutex;

use crate::model::Symbol;
use crate::syntax::uses::shape_matches;
use crate::syntax::{Definition, Kind, Outline};

/// For each symbol: the signatures that were last checked, and whether they broke the promise. Reading a shape needs a
/// parse, which this spares a keystroke outside the signature. The shape is not part of the key, so the cache must be
/// dropped when a contract changes.
#[derive(Default)]
pub struct SignatureCheckCache(Mutex<HashMap<Symbol, (Vec<String>, bool)>>);

impl SignatureCheckCache {
    /// The symbol's definition if it breaks the promise: `shape` is a signature, and no overload matches it.
    pub fn broken<'a>(
        &self,
        symbol: &'a Symbol,
        shape: &str,
        outline: &'a Outline,
    ) -> Option<&'a Definition> {
        let mut definitions = outline.named(&symbol.name).filter(|it| it.kind != Kind::Impl).peekable();
        let first = *definitions.peek()?;
        let signatures: Vec<_> = definitions.map(|it| it.signature.clone()).collect();
        let mut known = self.0.lock();
        if known.get(symbol).is_none_or(|(judged, _)| *judged != signatures) {
            let differs = |signature: &String| shape_matches(shape, symbol, signature) == Some(false);
            let is_broken = !signatures.iter().any(|it| it == shape) && signatures.iter().all(differs);
            known.insert(symbol.clone(), (signatures, is_broken));
        }
        known[symbol].1.then_some(first)
    }
}
