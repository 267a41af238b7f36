//! How other actors' contracts affect one of my files, where that cannot be told from the file alone.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use super::Analysis;
use crate::engine::assess::input::{ContractMention, CrossFile};
use crate::lanes::{self, Change, Text};
use crate::model::ledger::{
    BreakingItem, BreakingItems, FileClaims, Item, Review, Side, Verdict, word_hashes,
};
use crate::model::{Gap, Result, Symbol};
use crate::syntax::Language;
use crate::syntax::uses::{Site, uses_of};

impl Analysis<'_> {
    /// `changes` are the lane's own, and `files` is what the ledger says about them.
    pub(super) fn add_contract_impact(
        &self,
        cross_file: &mut CrossFile,
        files: &FileClaims,
        changes: &[Change],
    ) {
        for change in changes.iter().filter(|_| concern_my_work(files)) {
            if let Err(error) = self.add_impact_of(cross_file, files, change) {
                cross_file.gaps.push(Gap::from(error).in_file(&change.path));
            }
        }
    }

    fn add_impact_of(&self, cross_file: &mut CrossFile, files: &FileClaims, change: &Change) -> Result<()> {
        let (Some(ledger), lane, summaries) = (self.ledger(), self.lane()?, self.summaries()?) else {
            return Ok(());
        };
        let is_edited = change.before != change.after || change.old_path.is_some();
        // A data file is parsed only if somebody relies on a key in it.
        let is_in_file =
            |item: &Item| item.symbol.as_ref().is_some_and(|it| it.path == change.path && !it.is_file());
        let is_code = Language::is_code(&change.path) || reliers(files).any(is_in_file);
        let changes = if is_edited && is_code { std::slice::from_ref(change) } else { &[] };
        let summary = summaries.of_changes(lane, changes).complete()?;
        for done in summary.changes().filter(|it| it.op.can_break()) {
            if reliers(files).any(|item| item.symbol.as_ref().is_some_and(|it| it.overlaps(&done.symbol))) {
                cross_file.contracts.entry(done.symbol.path.clone()).or_default().breaking.push(done.clone());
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
        let workspace = summaries.files_of(lane);
        let breaking = ledger
            .breaking_items(self.other.as_deref(), BreakingItems { symbols: symbols.clone(), words })?;
        let mut mentions = Vec::new();
        for BreakingItem { item, review } in breaking {
            let verdict = review.as_ref().map(|review| review.verdict);
            if matches!(verdict, Some(Some(Verdict::Compatible | Verdict::DependsOn))) {
                continue;
            }
            let item = Arc::new(item);
            let mut add_mention = |site, signature: Option<String>| {
                mentions.push(ContractMention {
                    item: item.clone(),
                    review: review.clone(),
                    signature,
                    site,
                });
            };
            let Some(place) = &item.symbol else {
                named_in(&item, text, &added).for_each(|site| add_mention(site, None));
                continue;
            };
            let signature = signatures.get(place).map(|it| (*it).to_owned()).or_else(|| {
                let text = summaries.snapshot.read(lane, &place.path).ok()??;
                Some(
                    self.readers
                        .outlines
                        .of(&place.path, &text)
                        .ok()?
                        .named(&place.name)
                        .next()?
                        .signature
                        .clone(),
                )
            });
            let used = symbols.iter().filter(|symbol| place.contains(symbol));
            for site in used.flat_map(|symbol| uses_of(symbol, &change.path, &workspace)) {
                // A use that I did not add is for the contract's owner to fix. It is shown only while my verdict is
                // awaited.
                if verdict == Some(None) || added.iter().any(|lines| lines.contains(&site.line)) {
                    add_mention(site, signature.clone());
                }
            }
        }
        let place = |it: &ContractMention| (it.site.line, it.item.intent, it.item.name.clone());
        mentions.sort_by_key(place);
        mentions.dedup_by_key(|it| place(it));
        if !mentions.is_empty() {
            let impact = cross_file.contracts.entry(change.path.clone()).or_default();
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

/// Whether the text contains the symbol's name, which spares most files a parse. A use under an alias is not missed,
/// because the import still has the real name.
fn may_name(text: &Text, symbol: &Symbol) -> bool {
    let name = symbol.name.rsplit(['.', ':']).next().unwrap_or_default();
    memchr::memmem::find(text.bytes(), name.as_bytes()).is_some()
}

/// The places in `lines` that mention an item which is not code, such as a table or an endpoint.
fn named_in<'a>(item: &'a Item, text: &'a Text, lines: &'a [Range<u32>]) -> impl Iterator<Item = Site> + 'a {
    lines.iter().cloned().flatten().filter_map(|line| {
        let found = item.name.find_in(text.line(line))?;
        Some(Site { line, columns: found.start as u32..found.end as u32 })
    })
}
