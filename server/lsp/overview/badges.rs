//! Explorer badges for the files that others have locked or changed, whether or not I have them open.

use crate::engine::{LaneOverview, MarkKind};
use crate::lsp::extensions::Badge;
use crate::lsp::worktree::WorktreeState;
use crate::model::ledger::LedgerOverview;
use crate::model::words;

/// Every status that is sent holds them all.
const BADGES_MAX: usize = 1_000;

/// Locks come first, then the lanes from the most recently changed. A file's first badge is the one to show.
pub fn badges(
    worktree: &WorktreeState,
    lanes: Option<&LaneOverview>,
    ledger: Option<&LedgerOverview>,
) -> Vec<Badge> {
    let me = worktree.engine().me().unwrap_or_default();
    let locks = ledger.iter().flat_map(|ledger| &ledger.locks).filter(|lock| lock.who != me);
    let locked =
        locks.map(|it| (&it.symbol.path, MarkKind::Lock, format!("locked in {} ({})", it.symbol, it.who)));
    let others = lanes
        .iter()
        .flat_map(|all| all.lanes.iter().filter(|it| !it.mine && !it.bot && it.trunk == all.trunk));
    let changed = others.flat_map(|lane| {
        lane.files
            .iter()
            .map(|path| (path, MarkKind::Work, format!("in-progress in {path} ({})", lane.owner)))
    });
    let badges = locked.chain(changed).take(BADGES_MAX).filter_map(|(path, kind, tooltip)| {
        Some(Badge { uri: worktree.uri(Some(path))?, kind, tooltip: words::plain(&tooltip).into_owned() })
    });
    badges.collect()
}
