//! Uses that my lane took in from the trunk by a rebase or a merge, and that my change breaks.

use super::search::Search;
use crate::engine::analysis::Analysis;
use crate::engine::assess::input::CrossFile;
use crate::lanes::Change;
use crate::model::Result;
use crate::syntax::uses::stale_uses;

impl Analysis<'_> {
    /// `edited` are my changes to source files.
    pub(super) fn add_breaks_of_merged_uses(&self, found: &mut CrossFile, edited: &[Change]) -> Result<()> {
        let (snapshot, lane, summaries) = (self.snapshot()?, self.lane()?, self.summaries()?);
        if edited.is_empty() || lane.teammate.is_some() {
            return Ok(());
        }
        let Some(fork) = snapshot.earlier_forks(lane)?.pop() else { return Ok(()) };
        let Some(trunk) = self.trunk()? else {
            return Ok(());
        };
        let mine = summaries.of_changes(lane, edited);
        let search = Search { paths: Default::default(), terms: mine.summary.search_terms() };
        if search.is_empty() {
            return Ok(());
        }
        let mut changes = summaries.changes(trunk, &fork, &|path| search.may_concern(&mine.summary, path))?;
        changes.retain(|change| search.concerns(change, summaries));
        // The uses are read from my lane's text, so that a finding goes away when I fix the use. They are resolved in
        // the trunk, where the old definitions still exist.
        for change in &mut changes {
            change.after = snapshot.read(lane, &change.path)?;
        }
        let theirs = summaries.of_changes(trunk, &changes).complete()?;
        let mut broken = CrossFile::default();
        self.add_groups(&mut broken, trunk, None, [Vec::new(), stale_uses(&mine.summary, &theirs)])?;
        for (path, (text, mut groups)) in broken.stale_uses {
            groups.iter_mut().for_each(|group| group.is_from_trunk = true);
            found.stale_uses.entry(path).or_insert((text, Vec::new())).1.extend(groups);
        }
        Ok(())
    }
}
