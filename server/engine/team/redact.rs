//! Takes out of a request what a team server is not to learn. Every request passes through here.

use std::collections::BTreeSet;

use crate::engine::Engine;
use crate::model::ledger::{
    Action, Answer, Dismiss, Edited, FileState, Heartbeat, Intent, IntentState, Lock, Overview, Queue,
    Renamed, Start, TakeLock,
};
use crate::model::{Publish, RepoPath, Result, Symbol};
use crate::syntax::shared_name;

impl Engine {
    /// Records typing in a symbol. Its name may be in no saved file, so a team hears it only if it is
    /// to hear of unsaved work.
    pub fn note_typing(&self, path: &RepoPath, name: Option<String>) -> Result<()> {
        let is_shared = self.membership()?.is_none_or(|team| team.publish == Publish::Unsaved);
        self.ask(Edited { path: path.clone(), names: Vec::from_iter(name.filter(|_| is_shared)) }).map(drop)
    }

    /// An action that may not be sent at all gives way to another, and its answer is returned.
    pub(crate) fn redact(&self, action: &mut Action, level: Publish) -> Result<Option<Answer>> {
        let mut replace = None;
        match action {
            // It does not leave this machine: see `Ledger::hear`.
            Action::FileState(_) if level == Publish::Nothing => {}
            Action::FileState(state) => {
                let secret = self.secret_among(&state.paths)?;
                state.paths.retain(|path| !secret.contains(path));
            }
            Action::Edited(Edited { path, names }) if level == Publish::Nothing => {
                names.clear();
                replace = self.edit_without_path(path)?.map(|other| (other, Answer::Edited(())));
            }
            Action::Edited(Edited { path, .. }) if self.is_secret(path)? => {
                replace = Some((Heartbeat.into(), Answer::Edited(())));
            }
            Action::Dismiss(Dismiss { path, .. }) if self.is_secret(path)? => {
                replace = Some((Heartbeat.into(), Answer::Dismiss(())));
            }
            Action::Edited(edited) if level < Publish::Saved => edited.names.clear(),
            Action::Edited(edited) => self.leave_out_literals(edited)?,
            Action::Renamed(renamed)
                if level < Publish::Saved || (level == Publish::Saved && !self.is_saved(renamed)) =>
            {
                replace = Some((Heartbeat.into(), Answer::Renamed(Vec::new())));
            }
            Action::TakeLock(TakeLock { already_changed, .. })
            | Action::Queue(Queue { lock: TakeLock { already_changed, .. }, .. }) => {
                let fingerprints =
                    already_changed.values_mut().flat_map(|fingerprints| fingerprints.values_mut());
                fingerprints.for_each(|fingerprint| *fingerprint &= Lock::SHORT_FINGERPRINT);
            }
            _ => {}
        }
        let Some((other, answer)) = replace else { return Ok(None) };
        *action = other;
        Ok(Some(answer))
    }

    /// Cuts each name off before its first literal, but keeps as much of it as a lock has already told.
    fn leave_out_literals(&self, Edited { path, names }: &mut Edited) -> Result<()> {
        if names.iter().all(|name| shared_name(path, name) == name) {
            return Ok(());
        }
        let locks = self.read_local_copy(FileState { paths: vec![path.clone()] })?.answer.locks;
        let locked = || locks.iter().flat_map(Lock::names).filter(|symbol| symbol.path == *path);
        names.retain_mut(|name| {
            let around = locked().map(|it| it.name.as_str()).filter(|it| Symbol::name_contains(it, name));
            let known = around.chain([shared_name(path, name)]).map(str::len).max().unwrap_or_default();
            name.truncate(known);
            known > 0
        });
        Ok(())
    }

    /// What does the work of `Edited` for a file that no lock or intent names.
    fn edit_without_path(&self, path: &RepoPath) -> Result<Option<Action>> {
        let files = self.read_local_copy(FileState { paths: vec![path.clone()] })?.answer;
        let mut planned = files.intents.iter().flat_map(Intent::places);
        if !files.locks.is_empty() || planned.any(|place| place.path == *path) {
            return Ok(None);
        }
        let file = Symbol::file(path.clone());
        let starts =
            files.my_intents.iter().find(|it| it.state == IntentState::Declared && it.may_cover(&file));
        Ok(Some(starts.map_or(Heartbeat.into(), |intent| Start(Some(intent.id)).into())))
    }

    fn is_secret(&self, path: &RepoPath) -> Result<bool> {
        Ok(!self.secret_among(std::slice::from_ref(path))?.is_empty())
    }

    /// The ignored files, but for those that someone has named in a lock or an intent.
    fn secret_among(&self, paths: &[RepoPath]) -> Result<BTreeSet<RepoPath>> {
        let mut secret = BTreeSet::new();
        for path in paths {
            if self.repository()?.is_ignored(path)? {
                secret.insert(path.clone());
            }
        }
        if !secret.is_empty() {
            let board = self.request_or_stale(Overview)?.reply.answer;
            let locked = board.locks.iter().flat_map(Lock::names).cloned();
            for named in locked.chain(board.intents.iter().flat_map(Intent::places)) {
                secret.remove(&named.path);
            }
        }
        Ok(secret)
    }

    /// Whether the new name is in a saved file.
    fn is_saved(&self, Renamed { to, .. }: &Renamed) -> bool {
        let mut saved =
            self.location.worktrees().into_iter().filter_map(|it| it.read_saved(&to.path).ok()?);
        saved.any(|text| {
            to.is_file()
                || self.outlines.of(&to.path, &text).is_ok_and(|it| it.named(&to.name).next().is_some())
        })
    }
}
