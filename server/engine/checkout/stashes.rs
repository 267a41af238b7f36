//! Which agent made which stash. A stash holds uncommitted edits, and any worktree can drop it.

use super::git_commands::GitCommand;
use crate::engine::Engine;
use crate::lanes::{GitLookup, LocalState, Stash};
use crate::model::ledger::ActorKind;
use crate::model::words::shell_word;
use crate::model::{Result, limits};

impl Engine {
    /// Notes the stashes that exist before a command of mine makes one.
    pub fn note_stashes(&self) -> Result<()> {
        let ids: Vec<_> = self.stashes()?.into_iter().map(|stash| stash.id).collect();
        self.earlier_stashes().put(self.command_key(), &ids);
        Ok(())
    }

    /// Takes for mine the stashes that were made here since.
    pub fn record_stashes(&self) -> Result<()> {
        let Some(earlier) = self.earlier_stashes().get::<Vec<String>>(self.command_key()) else {
            return Ok(());
        };
        self.earlier_stashes().remove(self.command_key());
        let me = self.my_name()?;
        for stash in self.stashes()? {
            if stash.is_from_here && !earlier.contains(&stash.id) && self.author_of(&stash).is_none() {
                self.stash_authors().put(&stash.id, &me);
            }
        }
        Ok(())
    }

    /// Why a command must not drop the stash at `index`, or with none all of them.
    pub fn guard_stashes(&self, command: &GitCommand, index: Option<usize>) -> Result<Option<String>> {
        let authors: Vec<_> = self.stashes()?.iter().map(|stash| self.author_of(stash)).collect();
        let authors = || authors.iter().enumerate().filter_map(|(at, who)| Some((at, who.as_deref()?)));
        let mut dropped = authors().filter(|&(at, _)| index.is_none_or(|index| index == at)).peekable();
        if self.caller().kind != ActorKind::Agent || dropped.peek().is_none() {
            return Ok(None);
        }
        let coworkers = self.coworkers()?;
        let Some((at, owner)) = dropped.find_map(|(at, who)| Some((at, coworkers.other_owner(who)?))) else {
            return Ok(None);
        };
        let narrower = match authors().find(|(_, who)| coworkers.is_mine(who)) {
            Some((mine, _)) => {
                let name = if index.is_some() { &command.name } else { "stash drop" };
                format!("For your own newest stash, run `git {name} {mine}`")
            }
            None => "None of the stashes is known to be yours".to_owned(),
        };
        Ok(Some(format!(
            "`git {}` would take away stash@{{{at}}}, which holds {owner}'s uncommitted edits. {narrower}. To allow it, \
             {owner} (elbow say --to {} TEXT) or your user can run: elbow release --edits",
            command.name,
            shell_word(owner),
        )))
    }

    pub(super) fn release_stashes(&self, is_released: impl Fn(&str) -> bool) -> Result<()> {
        for stash in self.stashes()? {
            if self.author_of(&stash).is_some_and(|who| is_released(&who)) {
                self.stash_authors().remove(&stash.id);
            }
        }
        Ok(())
    }

    fn stashes(&self) -> Result<Vec<Stash>> {
        Ok(GitLookup::open(&self.location.root)?.stashes())
    }

    fn author_of(&self, stash: &Stash) -> Option<String> {
        self.stash_authors().get(&stash.id)
    }

    fn stash_authors(&self) -> LocalState {
        self.state("stash-authors").lasting(limits::AUTHORSHIP_LASTS)
    }

    fn earlier_stashes(&self) -> LocalState {
        self.state("earlier-stashes").lasting(limits::AUTHORSHIP_LASTS)
    }
}
