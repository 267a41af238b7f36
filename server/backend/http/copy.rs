//! The last known state of a team's ledger, shared by the processes of one clone. It is only a cache.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use super::wire::{Since, Update};
use crate::backend::{Sqlite, Store};
use crate::model::ledger::{self, Action, Answer, Order, Records, Reply, Request, Writes};
use crate::model::{ErrorCode, Time};

pub struct LocalCopy {
    folder: PathBuf,
    records: Sqlite,
}

/// A reply from the copy.
pub struct LastKnown {
    pub reply: Reply<Answer>,
    /// When the copy was last found to be current, by this machine's clock.
    pub confirmed: Time,
}

impl LocalCopy {
    pub fn new(folder: PathBuf) -> Self {
        let records = Sqlite::at(folder.join("copy.db")).with_patience(Duration::from_millis(100));
        Self { folder, records }
    }

    /// Where it stands. One that cannot be read has nothing.
    pub fn since(&self) -> Since {
        let read = |records: &dyn Records, _| Ok((ledger::latest(records)?, Writes::new()));
        let (after, written) = self.store().decide(Sqlite::LOCAL, false, read).unwrap_or_default();
        Since { written: Some(written), ..Since::cursor(after) }
    }

    /// A copy that cannot be written stays as old as it is, and one that is damaged starts afresh.
    pub fn absorb(&self, update: Update) {
        let ahead = update.now.0.saturating_sub(Time::now().0);
        let Update { after, cursor, changes, .. } = update;
        let is_news = changes.whole || cursor != after;
        let store = |records: &dyn Records, _| {
            // Another process may have moved the copy meanwhile.
            let stands = ledger::cursor(records)?;
            let fits = stands == after || (stands < cursor && (changes.whole || stands > after));
            if !(is_news && fits) {
                return Ok((stands >= cursor, Writes::new()));
            }
            let everything = String::new()..char::MAX.into();
            let old =
                changes.whole.then(|| records.scan(&everything, Order::Ascending, usize::MAX)).transpose()?;
            let gone = old.into_iter().flatten().map(|(key, _)| (key, None));
            Ok((true, gone.chain(changes.writes).collect()))
        };
        match self.store().decide(Sqlite::LOCAL, is_news, store) {
            Ok(true) => {
                let file = File::options().write(true).create(true).truncate(false).open(self.clock_file());
                let _ = file.and_then(|mut file| file.write_all(&ahead.to_le_bytes()));
            }
            Err(error) if matches!(error.code, ErrorCode::LedgerCorrupt | ErrorCode::VersionMismatch) => {
                let _ = fs::remove_dir_all(&self.folder);
            }
            _ => {}
        }
    }

    /// None for a request that needs more than a copy holds, or if there is no copy.
    pub fn answer(&self, request: &Request) -> Option<LastKnown> {
        use Action::{
            BreakingItems, FileState, Inspect, ListLanes, Overview, SearchItems, ShowOutstanding, Who,
        };
        if !matches!(
            request.action,
            FileState(_)
                | Overview(_)
                | ShowOutstanding(_)
                | Who(_)
                | Inspect(_)
                | SearchItems(_)
                | BreakingItems(_)
                | ListLanes(_)
        ) {
            return None;
        }
        let confirmed = fs::metadata(self.clock_file()).and_then(|file| file.modified()).ok()?.into();
        let ahead = i64::from_le_bytes(fs::read(self.clock_file()).ok()?.try_into().ok()?);
        let reply = self.store().decide(Sqlite::LOCAL, false, |records, now| {
            Ok((ledger::apply(records, request, Time(now.0.saturating_add(ahead)))?.reply?, Writes::new()))
        });
        Some(LastKnown { reply: reply.ok()?, confirmed })
    }

    fn store(&self) -> &dyn Store {
        &self.records
    }

    /// Holds how far the server's clock is ahead of ours, and is written whenever the copy is confirmed.
    fn clock_file(&self) -> PathBuf {
        self.folder.join("clock")
    }
}
