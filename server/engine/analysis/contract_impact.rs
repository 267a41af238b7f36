//! What the contracts of others have to do with one of my files, as far as it takes other files to tell.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use crate::engine::{Engine, Uses};
use crate::lanes::{self, Change, Survey, Text};
use crate::model::ledger::{Affecting, BreakingItems, Files, Item, Review, Side, Verdict, word_hashes};
use crate::model::{RepoPath, Result, Symbol};
use crate::syntax::Language;
use crate::syntax::uses::{self, Site, uses_of};

#[derive(Clone, Default)]
pub struct Bearing {
    /// The text that the sightings' lines refer to.
    pub text: Text,
    pub sightings: Vec<Sighting>,
    /// What I did here that can break those who rely on it.
    pub breaking: Vec<uses::Change>,
}

/// A place in my file that names what another contract changes.
#[derive(Clone)]
pub struct Sighting {
    pub item: Arc<Item>,
    /// Mine, and still open.
    pub review: Option<Review>,
    /// Of the definition, in my lane.
    pub signature: Option<String>,
    pub site: Site,
}

impl Engine {
    /// Adds the contracts' bearing on the files that my lane has changed, and on those that are `open`.
    pub fn with_contracts(&self, mut uses: Uses, survey: &Survey, open: &[RepoPath]) -> Uses {
        let gap = self.bear_on_lane(&mut uses, survey, open).err();
        uses.gap = uses.gap.or(gap);
        uses
    }

    fn bear_on_lane(&self, uses: &mut Uses, survey: &Survey, open: &[RepoPath]) -> Result<()> {
        let changed = survey.changed_paths(&survey.me)?;
        // A ledger that fails is reported with each file's claims.
        let Ok(claims) = self.last_known_claims(&changed) else { return Ok(()) };
        if !concern_my_work(&claims.files) {
            return Ok(());
        }
        let mut changes = survey.changes(&survey.me, &survey.me)?;
        for path in open.iter().filter(|path| !changed.contains(path)) {
            let text = survey.read(&survey.me, path).ok().flatten();
            changes.push(Change { path: path.clone(), old_path: None, before: text.clone(), after: text });
        }
        changes.iter().try_for_each(|change| self.bear(uses, survey, &claims.files, change))
    }

    /// The same for one file, of which `files` tells.
    pub(in crate::engine) fn with_contracts_in(
        &self,
        mut uses: Uses,
        survey: &Survey,
        files: &Files,
        change: &Change,
    ) -> Uses {
        let gap = concern_my_work(files).then(|| self.bear(&mut uses, survey, files, change).err()).flatten();
        uses.gap = uses.gap.or(gap);
        uses
    }

    fn bear(&self, uses: &mut Uses, survey: &Survey, files: &Files, change: &Change) -> Result<()> {
        let is_edited = change.before != change.after || change.old_path.is_some();
        let is_code = Language::of(&change.path).is_some();
        let changes = if is_edited && is_code { std::slice::from_ref(change) } else { &[] };
        let summary = self.summary_of(survey, &survey.me, changes);
        for done in summary.changes().filter(|it| it.op.can_break()) {
            if reliers(files).any(|item| item.symbol.as_ref().is_some_and(|it| it.overlaps(&done.symbol))) {
                uses.contracts.entry(done.symbol.path.clone()).or_default().breaking.push(done.clone());
            }
        }
        let Some(text) = change.after.as_ref().filter(|text| !text.stands_in()) else { return Ok(()) };

        let hunks = lanes::diff(&change.before.clone().unwrap_or_default(), text);
        let added: Vec<_> = hunks.into_iter().map(|hunk| hunk.after).collect();
        let asked = awaited(files).filter_map(|review| review.symbol.as_ref());
        let asked = asked.filter(|symbol| is_code && may_name(text, symbol));
        let symbols: BTreeSet<_> = summary.relies().map(|(symbol, _)| symbol).chain(asked).cloned().collect();
        let words: BTreeSet<_> =
            added.iter().flat_map(|lines| word_hashes(text.lines(lines.clone()))).collect();
        if symbols.is_empty() && words.is_empty() {
            return Ok(());
        }
        let signatures: HashMap<_, _> = summary.relies().collect();
        let workspace = self.files_of(survey, &survey.me, changes);
        let breaking = self.read_at_home(BreakingItems { symbols: symbols.clone(), words })?.answer;
        let mut sightings = Vec::new();
        for Affecting { item, review } in breaking {
            let verdict = review.as_ref().map(|review| review.verdict);
            if matches!(verdict, Some(Some(Verdict::Compatible | Verdict::DependsOn))) {
                continue;
            }
            let item = Arc::new(item);
            let mut sight = |site, signature: Option<String>| {
                sightings.push(Sighting { item: item.clone(), review: review.clone(), signature, site });
            };
            let Some(place) = &item.symbol else {
                mentions(&item, text, &added).for_each(|site| sight(site, None));
                continue;
            };
            let signature = signatures.get(place).map(|it| (*it).to_owned()).or_else(|| {
                Some(self.symbols(&place.path).ok()?.named(&place.name).next()?.signature.clone())
            });
            let used = symbols.iter().filter(|symbol| place.contains(symbol));
            for site in used.flat_map(|symbol| uses_of(symbol, &change.path, &workspace)) {
                // Older uses are the changer's to mend, and only matter to a verdict.
                if verdict == Some(None) || added.iter().any(|lines| lines.contains(&site.line)) {
                    sight(site, signature.clone());
                }
            }
        }
        let place = |it: &Sighting| (it.site.line, it.item.intent, it.item.name.clone());
        sightings.sort_by_key(place);
        sightings.dedup_by_key(|it| place(it));
        if !sightings.is_empty() {
            let bearing = uses.contracts.entry(change.path.clone()).or_default();
            bearing.text = text.clone();
            bearing.sightings = sightings;
        }
        Ok(())
    }
}

fn concern_my_work(files: &Files) -> bool {
    files.has_breaking_items || reliers(files).next().is_some()
}

fn reliers(files: &Files) -> impl Iterator<Item = &Item> {
    files.items.iter().filter(|item| item.side == Side::Relies && item.who != files.me.name)
}

fn awaited(files: &Files) -> impl Iterator<Item = &Review> {
    files.reviews.iter().filter(|review| review.who == files.me.name && review.verdict.is_none())
}

/// Even an alias is imported by its real name. This spares most files a parse.
fn may_name(text: &Text, symbol: &Symbol) -> bool {
    let name = symbol.name.rsplit(['.', ':']).next().unwrap_or_default();
    memchr::memmem::find(text.bytes(), name.as_bytes()).is_some()
}

/// Where `lines` name a table, an endpoint or the like.
fn mentions<'a>(item: &'a Item, text: &'a Text, lines: &'a [Range<u32>]) -> impl Iterator<Item = Site> + 'a {
    lines.iter().cloned().flatten().filter_map(|line| {
        let found = item.name.find_in(text.line(line))?;
        Some(Site { line, columns: found.start as u32..found.end as u32 })
    })
}
