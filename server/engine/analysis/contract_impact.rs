//! What the contracts of others have to do with one of my files, as far as it takes other files to tell.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use crate::engine::{CrossFile, Engine};
use crate::lanes::{self, Change, LaneSnapshot, Text};
use crate::model::ledger::{
    BreakingItem, BreakingItems, FileClaims, Item, Review, Side, Verdict, word_hashes,
};
use crate::model::{RepoPath, Result, Symbol};
use crate::syntax::Language;
use crate::syntax::uses::{self, Site, uses_of};

#[derive(Clone, Default)]
pub struct ContractImpact {
    /// The text that the sightings' lines refer to.
    pub text: Text,
    pub mentions: Vec<ContractMention>,
    /// What I did here that can break those who rely on it.
    pub breaking: Vec<uses::Change>,
}

/// A place in my file that names what another contract changes.
#[derive(Clone)]
pub struct ContractMention {
    pub item: Arc<Item>,
    /// Mine, and still open.
    pub review: Option<Review>,
    /// Of the definition, in my lane.
    pub signature: Option<String>,
    pub site: Site,
}

impl Engine {
    /// Adds the contracts' bearing on the files that my lane has changed, and on those that are `open`.
    pub fn with_contracts(
        &self,
        mut uses: CrossFile,
        snapshot: &LaneSnapshot,
        open: &[RepoPath],
    ) -> CrossFile {
        let gap = self.add_lane_impact(&mut uses, snapshot, open).err();
        uses.gap = uses.gap.or(gap);
        uses
    }

    fn add_lane_impact(
        &self,
        uses: &mut CrossFile,
        snapshot: &LaneSnapshot,
        open: &[RepoPath],
    ) -> Result<()> {
        let changed = snapshot.changed_paths(&snapshot.me)?;
        // A ledger that fails is reported with each file's claims.
        let Ok(ledger) = self.last_known_state(&changed) else { return Ok(()) };
        if !concern_my_work(&ledger.files) {
            return Ok(());
        }
        let mut changes = snapshot.changes(&snapshot.me, &snapshot.me)?;
        for path in open.iter().filter(|path| !changed.contains(path)) {
            let text = snapshot.read(&snapshot.me, path).ok().flatten();
            changes.push(Change { path: path.clone(), old_path: None, before: text.clone(), after: text });
        }
        changes.iter().try_for_each(|change| self.add_contract_impact(uses, snapshot, &ledger.files, change))
    }

    /// The same for one file, of which `files` tells.
    pub(in crate::engine) fn with_contracts_in(
        &self,
        mut uses: CrossFile,
        snapshot: &LaneSnapshot,
        files: &FileClaims,
        change: &Change,
    ) -> CrossFile {
        let gap = concern_my_work(files)
            .then(|| self.add_contract_impact(&mut uses, snapshot, files, change).err())
            .flatten();
        uses.gap = uses.gap.or(gap);
        uses
    }

    fn add_contract_impact(
        &self,
        uses: &mut CrossFile,
        snapshot: &LaneSnapshot,
        files: &FileClaims,
        change: &Change,
    ) -> Result<()> {
        let is_edited = change.before != change.after || change.old_path.is_some();
        let is_code = Language::of(&change.path).is_some();
        let changes = if is_edited && is_code { std::slice::from_ref(change) } else { &[] };
        let summary = self.summary_of(snapshot, &snapshot.me, changes);
        for done in summary.changes().filter(|it| it.op.can_break()) {
            if reliers(files).any(|item| item.symbol.as_ref().is_some_and(|it| it.overlaps(&done.symbol))) {
                uses.contracts.entry(done.symbol.path.clone()).or_default().breaking.push(done.clone());
            }
        }
        let Some(text) = change.after.as_ref().filter(|text| !text.is_placeholder()) else { return Ok(()) };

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
        let workspace = self.files_of(snapshot, &snapshot.me, changes);
        let breaking = self.read_local_copy(BreakingItems { symbols: symbols.clone(), words })?.answer;
        let mut mentions = Vec::new();
        for BreakingItem { item, review } in breaking {
            let verdict = review.as_ref().map(|review| review.verdict);
            if matches!(verdict, Some(Some(Verdict::Compatible | Verdict::DependsOn))) {
                continue;
            }
            let item = Arc::new(item);
            let mut sight = |site, signature: Option<String>| {
                mentions.push(ContractMention {
                    item: item.clone(),
                    review: review.clone(),
                    signature,
                    site,
                });
            };
            let Some(place) = &item.symbol else {
                named_in(&item, text, &added).for_each(|site| sight(site, None));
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
        let place = |it: &ContractMention| (it.site.line, it.item.intent, it.item.name.clone());
        mentions.sort_by_key(place);
        mentions.dedup_by_key(|it| place(it));
        if !mentions.is_empty() {
            let impact = uses.contracts.entry(change.path.clone()).or_default();
            impact.text = text.clone();
            impact.mentions = mentions;
        }
        Ok(())
    }
}

fn concern_my_work(files: &FileClaims) -> bool {
    files.has_breaking_items || reliers(files).next().is_some()
}

fn reliers(files: &FileClaims) -> impl Iterator<Item = &Item> {
    files.items.iter().filter(|item| item.side == Side::Relies && item.who != files.me.name)
}

fn awaited(files: &FileClaims) -> impl Iterator<Item = &Review> {
    files.reviews.iter().filter(|review| review.who == files.me.name && review.verdict.is_none())
}

/// Even an alias is imported by its real name. This spares most files a parse.
fn may_name(text: &Text, symbol: &Symbol) -> bool {
    let name = symbol.name.rsplit(['.', ':']).next().unwrap_or_default();
    memchr::memmem::find(text.bytes(), name.as_bytes()).is_some()
}

/// Where `lines` name a table, an endpoint or the like.
fn named_in<'a>(item: &'a Item, text: &'a Text, lines: &'a [Range<u32>]) -> impl Iterator<Item = Site> + 'a {
    lines.iter().cloned().flatten().filter_map(|line| {
        let found = item.name.find_in(text.line(line))?;
        Some(Site { line, columns: found.start as u32..found.end as u32 })
    })
}
