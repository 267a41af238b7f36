//! Caches outlines by the file's content, so that each text is parsed at most once.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::lanes::{Cache, Text};
use crate::model::{RepoPath, Result};
use crate::syntax::{self, Document, Language, Outline};

/// A syntax tree takes about twenty times the memory of its text, so only the last few are kept.
const TREES_KEPT: usize = 2;
const OUTLINES_KEPT: usize = 32;

pub struct Outlines {
    cache: Cache,
    known: Mutex<HashMap<Vec<u8>, Arc<Outline>>>,
    trees: Mutex<VecDeque<(RepoPath, Document)>>,
}

impl Outlines {
    pub fn new(cache: Cache) -> Self {
        Self { cache, known: Mutex::default(), trees: Mutex::default() }
    }

    /// Empty for a file in a language that Elbow does not read.
    pub fn of(&self, path: &RepoPath, text: &Text) -> Result<Arc<Outline>> {
        self.of_edited(path, text, text)
    }

    /// Parses `text` as an edit of `base`, so that half-typed code keeps the symbols that it had.
    pub fn of_edited(&self, path: &RepoPath, base: &Text, text: &Text) -> Result<Arc<Outline>> {
        let Some(language) = Language::of(path) else { return Ok(Arc::default()) };
        let key = key(language, &[text]);
        if let Some(outline) = self.known.lock().get(&key) {
            return Ok(outline.clone());
        }
        let outline = match self.cache.get("outline", &key) {
            Some(outline) => outline,
            None => {
                let outline = self.parse(language, path, base, text)?;
                self.cache.put("outline", &key, &outline);
                outline
            }
        };
        let mut known = self.known.lock();
        if known.len() >= OUTLINES_KEPT {
            known.clear();
        }
        known.insert(key, outline.clone());
        Ok(outline)
    }

    /// Like [`Self::of_edited`] for text that the next keystroke replaces, which is not worth storing.
    pub fn of_draft(&self, path: &RepoPath, base: &Text, text: &Text) -> Result<Arc<Outline>> {
        Language::of(path)
            .map_or_else(|| Ok(Arc::default()), |language| self.parse(language, path, base, text))
    }

    fn parse(
        &self,
        language: &'static Language,
        path: &RepoPath,
        base: &Text,
        text: &Text,
    ) -> Result<Arc<Outline>> {
        let kept = {
            let mut trees = self.trees.lock();
            trees.iter().position(|(kept, _)| kept == path).and_then(|index| trees.remove(index))
        };
        let mut document = match kept {
            Some((_, document)) => document,
            None => Document::parse(language, base.bytes())?,
        };
        document.update(text.bytes())?;
        let outline = document.outline();
        let mut trees = self.trees.lock();
        trees.push_front((path.clone(), document));
        trees.truncate(TREES_KEPT);
        Ok(outline)
    }
}

/// A cache key for something derived from parsing these texts.
pub fn key(language: &Language, texts: &[&Text]) -> Vec<u8> {
    let mut key = [language.name.as_bytes(), &syntax::FINGERPRINT.to_le_bytes()].concat();
    key.extend(texts.iter().flat_map(|text| text.hash().to_le_bytes()));
    key
}
