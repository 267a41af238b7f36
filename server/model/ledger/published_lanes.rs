//! Lanes as their owners describe them to a team: where the changes are, and never what they say.

use serde::{Deserialize, Serialize};

use super::storage::key::Key;
use super::storage::transaction::{Record, Transaction, encode};
use super::{Caller, Records, Writes, validate};
use crate::model::{Error, ErrorCode, RepoPath, Result, Time, limits, words};

/// Replaces the lane of the caller's worktree. Sending the same again keeps it from expiring.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PublishLane(pub PublishedWork);

/// Withdraws the lanes of these worktrees, if they are the caller's owner's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WithdrawLanes(pub Vec<String>);

/// Lists the lanes that have not expired.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListLanes;

/// Fetches the listed lanes as they are now. Those withdrawn since are left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadLanes(pub Vec<LaneHead>);

/// The small part of a lane, which every clone's copy holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LaneHead {
    pub owner: String,
    pub worktree: String,
    pub digest: String,
    pub confirmed: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Published {
    pub head: LaneHead,
    pub work: PublishedWork,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PublishedWork {
    pub name: String,
    /// Git's user, whose name the lane's commits bear.
    pub user: String,
    pub bot: bool,
    /// Of its last own commit.
    pub subject: Option<String>,
    /// Without the remote's name, which differs from clone to clone.
    pub trunk: String,
    /// The commit at which it left the trunk.
    pub fork: String,
    /// Its latest commits that a remote has, newest first.
    pub pushed: Vec<String>,
    pub files: Vec<PublishedFile>,
    /// How many changed files did not fit or could not be read, and whether any of them is not new.
    pub omitted: usize,
    pub omits_edits: bool,
    /// Its changed definitions and new uses, as JSON that the ledger does not read.
    pub summary: Option<String>,
    /// The summary did not fit.
    pub omits_summary: bool,
    /// The files that `omitted` counts, or folders that hold them. Empty if even those do not fit.
    pub omitted_paths: Vec<RepoPath>,
    /// The local branch that it is on, if any.
    pub branch: Option<String>,
    /// For work that no worktree has checked out any more, the id that stands in for a worktree's.
    pub kept_as: Option<String>,
    /// The trunk's commit that has this work. Only a clone that has not fetched that commit needs the lane.
    pub landed_in: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PublishedFile {
    pub path: RepoPath,
    /// Only if the file was renamed.
    pub old_path: Option<RepoPath>,
    pub form: FileKind,
    /// A changelog, a lock file or a generated file.
    pub routine: bool,
    /// Its `merge` attribute, such as `union`, settles every conflict of lines.
    #[serde(default)]
    pub never_conflicts: bool,
    pub state: State,
    /// Both are by the ledger's clock, as the lane travels and is stored.
    pub changed_at: Time,
    pub since: Time,
    /// All of the lane's own work in the file.
    pub own: PublishedDiff,
    /// What the newest pushed commit lacks, if pushed commits changed the file.
    pub unpushed: Option<PublishedDiff>,
}

/// What a changed file is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FileKind {
    Text,
    /// A text whose line ends went from CRLF to LF or back.
    Converted,
    Binary,
    Deleted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Committed,
    Uncommitted,
    Unsaved,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PublishedDiff {
    /// The id of a blob. `None` for a new file.
    pub base: Option<String>,
    /// In order.
    pub hunks: Vec<PublishedHunk>,
}

/// A hunk without its lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PublishedHunk {
    /// In the base, counted from 0.
    pub start: u32,
    pub removed: u32,
    pub added: u32,
    /// Of the new lines. It is keyed with what the server never sees, and so short that countless texts
    /// share it: enough to tell whether one given text is the same, too little to find the text.
    pub hash: u16,
    pub symbols: Vec<HunkSymbol>,
}

/// An innermost symbol that a hunk changes. An empty name is the file's top level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HunkSymbol {
    pub name: String,
    #[serde(rename = "fate")]
    pub kind: ChangeKind,
    /// Only if the hunk writes it, and without any value.
    pub signature: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ChangeKind {
    Changed,
    Added,
    Removed,
}

#[derive(Serialize, Deserialize)]
struct Body {
    owner: String,
    worktree: String,
    /// The id of the token that it was published with. Elbow 0.1.0 did not record it.
    token: Option<String>,
    work: PublishedWork,
}

impl Published {
    /// Like a remote's branch: `mara/fix-leak`, with a number after it if that is taken.
    /// A branch that starts with its owner's name does not get it twice.
    pub fn name_among(&self, is_taken: impl Fn(&str) -> bool) -> String {
        let (folder, name) = (format!("{}/", self.head.owner), &self.work.name);
        let plain =
            words::plain(&format!("{folder}{}", name.strip_prefix(&folder).unwrap_or(name))).into_owned();
        let numbered = (2..=u32::MAX).map(|number| format!("{plain}-{number}"));
        [plain.clone()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
    }
}

impl PublishedWork {
    pub fn digest(&self) -> Result<String> {
        let encoded = encode(self)?;
        validate::at_most("a published lane", encoded.len(), limits::LANE_BYTES_MAX, "bytes")?;
        Ok(blake3::hash(encoded.as_bytes()).to_hex()[..32].to_owned())
    }

    /// Moves its times to another clock.
    pub fn convert_times(&mut self, convert: impl Fn(Time) -> Time) {
        for file in &mut self.files {
            file.changed_at = convert(file.changed_at);
            file.since = convert(file.since);
        }
    }

    /// What readers cannot compare, in words.
    pub fn omissions(&self) -> Option<String> {
        let files = (self.omitted > 0).then(|| words::count(self.omitted, "changed file"));
        let parts: Vec<_> =
            files.into_iter().chain(self.omits_summary.then(|| "its definitions and uses".into())).collect();
        (!parts.is_empty()).then(|| format!("{} went unpublished", parts.join(" and ")))
    }

    /// The ledger checks this, and so does each reader, who need not trust the server.
    pub fn check(&self) -> Result<()> {
        validate::at_most("a published lane", self.files.len(), limits::LANE_FILES_MAX, "files")?;
        validate::at_most("a published lane", self.pushed.len(), limits::LANE_PUSHED_MAX, "commits")?;
        for name in [&self.name, &self.user, &self.trunk, &self.fork].into_iter().chain(&self.subject) {
            validate::at_most("a lane's name or subject", name.len(), limits::NAME_BYTES_MAX, "bytes")?;
        }
        for file in &self.files {
            if !file.unpushed.iter().chain([&file.own]).all(PublishedDiff::is_sound) {
                return Err(Error::bad_input(format!(
                    "the hunks of {} fit no file",
                    validate::listed([&file.path])
                )));
            }
        }
        Ok(())
    }
}

impl PublishedFile {
    /// The file's name where own work starts.
    pub fn origin(&self) -> &RepoPath {
        self.old_path.as_ref().unwrap_or(&self.path)
    }
}

impl PublishedDiff {
    /// A file has no more lines than bytes, so no sum of these overflows.
    fn is_sound(&self) -> bool {
        let most = limits::FILE_BYTES_MAX as u64;
        let ends_within = |hunk: &PublishedHunk| u64::from(hunk.start) + u64::from(hunk.removed) <= most;
        self.hunks.iter().all(ends_within)
            && self.hunks.iter().map(|hunk| u64::from(hunk.added)).sum::<u64>() <= most
            && self.hunks.windows(2).all(|pair| pair[0].before().end <= pair[1].start)
    }
}

impl PublishedHunk {
    pub fn before(&self) -> std::ops::Range<u32> {
        self.start..self.start + self.removed
    }
}

impl Record for LaneHead {
    const TABLE: &str = "lane";

    fn key(&self) -> Key {
        Self::table().part(&self.owner).part(&self.worktree)
    }
}

impl Record for Body {
    const TABLE: &str = "work";

    fn key(&self) -> Key {
        Self::key_of(&self.owner, &self.worktree)
    }
}

impl Body {
    fn key_of(owner: &str, worktree: &str) -> Key {
        Self::table().part(owner).part(worktree)
    }
}

impl PublishLane {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<()> {
        self.0.check()?;
        let owner = transaction.caller.owner.clone().unwrap_or_default();
        let worktree = self.0.kept_as.as_ref().unwrap_or(&transaction.caller.worktree).clone();
        validate::identifier("a worktree's id", &worktree)?;
        let mut others = transaction.own_lanes()?;
        others.retain(|head| head.worktree != worktree);
        // Clones that were deleted withdraw nothing, so the longest silent make room.
        others.sort_by_key(|head| std::cmp::Reverse(head.confirmed));
        others.iter().skip(limits::LANES_MAX - 1).for_each(|head| transaction.withdraw(head));
        let head = LaneHead { owner, worktree, digest: self.0.digest()?, confirmed: transaction.now };
        transaction.put(&head)?;
        let token = transaction.caller.token.clone();
        transaction.put(&Body { owner: head.owner, worktree: head.worktree, token, work: self.0.clone() })
    }
}

impl WithdrawLanes {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<()> {
        validate::check_count(&self.0, "worktrees")?;
        let own = transaction.own_lanes()?;
        own.iter().filter(|head| self.0.contains(&head.worktree)).for_each(|head| transaction.withdraw(head));
        Ok(())
    }
}

impl ListLanes {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<LaneHead>> {
        let mut heads = transaction.all::<LaneHead>(&LaneHead::table())?;
        heads.retain(|head| transaction.now.since(head.confirmed) <= limits::LANE_LASTS);
        Ok(heads)
    }
}

impl ReadLanes {
    /// Refuses, without decoding any lane, if the answer would be too large to send as one.
    pub fn check_size(&self, records: &dyn Records) -> Result<()> {
        validate::check_count(&self.0, "lanes")?;
        let mut bytes = 0;
        for head in &self.0 {
            bytes += records.get(&Body::key_of(&head.owner, &head.worktree).0)?.map_or(0, |body| body.len());
            if bytes > limits::READ_LANES_BYTES_MAX {
                let message =
                    format!("one answer holds at most {} MiB of lanes", limits::READ_LANES_BYTES_MAX >> 20);
                return Err(
                    Error::new(ErrorCode::LimitExceeded, message).hint("ask for fewer at a time".to_owned())
                );
            }
        }
        Ok(())
    }

    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<Published>> {
        validate::check_count(&self.0, "lanes")?;
        let wanted: std::collections::BTreeSet<_> = self.0.iter().map(LaneHead::key).collect();
        let mut lanes = Vec::new();
        for key in wanted {
            if let Some(head) = transaction.get::<LaneHead>(&key)?
                && let Some(Body { work, .. }) =
                    transaction.get(&Body::key_of(&head.owner, &head.worktree))?
            {
                lanes.push(Published { head, work });
            }
        }
        Ok(lanes)
    }
}

/// The writes that withdraw each lane for whose owner and token id `is_meant` holds.
pub fn withdraw_lanes_if(
    records: &dyn Records,
    now: Time,
    is_meant: impl Fn(&str, Option<&str>) -> bool,
) -> Result<Writes> {
    let nobody = Caller::default();
    let mut transaction = Transaction::begin(records, &nobody, now)?;
    for head in transaction.all::<LaneHead>(&LaneHead::table())? {
        let body = transaction.get::<Body>(&Body::key_of(&head.owner, &head.worktree))?;
        if is_meant(&head.owner, body.and_then(|body| body.token).as_deref()) {
            transaction.withdraw(&head);
        }
    }
    if transaction.records.writes.is_empty() {
        return Ok(Writes::new());
    }
    transaction.advance_cursor()?;
    transaction.into_writes()
}

impl Transaction<'_> {
    fn own_lanes(&self) -> Result<Vec<LaneHead>> {
        self.all(&LaneHead::table().part(self.caller.owner.as_deref().unwrap_or_default()))
    }

    pub(super) fn withdraw(&mut self, head: &LaneHead) {
        self.delete(head);
        self.records.writes.insert(Body::key_of(&head.owner, &head.worktree).0, None);
    }
}
