//! Tasks that a lead declares for a lane before its agent exists.
//!
//! Until an agent takes a task over, a placeholder actor holds its intent and its locks. So every rule about
//! overlaps and locks treats two waiting tasks as it treats two agents.

use serde::{Deserialize, Serialize};

use super::sessions::slug;
use crate::model::ledger::storage::transaction::Transaction;
use crate::model::ledger::validate::{self, listed};
use crate::model::ledger::{Actor, ActorKind, Entry, Event, Intent, IntentId, Lock};
use crate::model::{Result, Symbol, limits, words};

/// Answers with the placeholder of a task for a lane. Requests made under its name fill the task in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenTask {
    pub lane: String,
    /// Empty if the lane has no worktree yet.
    pub worktree: String,
    /// The task with this description, or a new one. Without a description, the lane's newest task.
    pub description: Option<String>,
}

impl OpenTask {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Actor> {
        validate::identifier("a worktree's id", &self.worktree)?;
        validate::identifier("a lane's name", &validate::required("a lane's name", &self.lane)?)?;
        let description = self.description.as_deref().map(str::trim);
        for (placeholder, intents) in transaction.tasks_for(&self.lane)?.into_iter().rev() {
            let is_described = |text| intents.iter().all(|intent| intent.description == text);
            if description.is_none_or(is_described) {
                return Ok(placeholder);
            }
        }
        transaction.new_placeholder(&self.lane, &self.worktree, transaction.me.clone())
    }
}

/// What an agent got from its lead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TakenTask {
    lead: String,
    lane: String,
    worktree: String,
    intents: Vec<IntentId>,
    symbols: Vec<Symbol>,
}

/// The caller, an agent, starts work in its lane. Answers whether it has taken over a task that waited there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TakeOverTask;

impl TakeOverTask {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<bool> {
        transaction.take_over_task()
    }
}

impl Transaction<'_> {
    /// Gives the caller the oldest task that waits in its lane. An agent that has an intent there already
    /// takes only locks, so that the other tasks of a shared checkout are left for the other agents.
    pub(crate) fn take_over_task(&mut self) -> Result<bool> {
        if !self.head.has_tasks {
            return Ok(false);
        }
        let (me, lane) = (self.my_actor()?, &self.caller.lane);
        if me.kind != ActorKind::Agent || me.is_placeholder() {
            return Ok(false);
        }
        let mut is_busy = false;
        for who in me.parents.iter().chain([&me.name]) {
            is_busy |= self.open_intents_of(who)?.iter().any(|intent| intent.lane == *lane);
        }
        // A host that makes a worktree for its agent may give the branch another name than the folder.
        let folder = self.caller.worktree.rsplit('/').next().filter(|folder| folder != lane);
        let by_folder = folder.map(|folder| self.tasks_for(folder)).transpose()?.into_iter().flatten();
        let by_folder = by_folder.filter(|(placeholder, _)| placeholder.worktree.is_empty());
        for (placeholder, intents) in self.tasks_for(lane)?.into_iter().chain(by_folder) {
            let locks = self.locks_of(&placeholder.name)?;
            let is_empty = intents.is_empty() && locks.is_empty();
            let is_my_order = placeholder.assigned_by.as_ref() == Some(&me.name);
            if !is_empty && !is_my_order && (!is_busy || intents.is_empty()) {
                self.hand_over(&placeholder, intents, locks)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Lets what is left of an actor's tasks wait for the next agent. The locks keep the rest of their leases.
    pub(super) fn return_tasks(&mut self, actor: &Actor) -> Result<()> {
        for task in &actor.tasks {
            let (mut intents, mut locks) = (self.open_intents_of(&actor.name)?, self.locks_of(&actor.name)?);
            intents.retain(|intent| task.intents.contains(&intent.id));
            locks.retain(|lock| task.symbols.contains(&lock.symbol));
            if intents.is_empty() && locks.is_empty() {
                continue;
            }
            let who = self.new_placeholder(&task.lane, &task.worktree, task.lead.clone())?.name;
            for intent in intents {
                self.put(&Intent { who: who.clone(), ..intent })?;
            }
            for lock in locks {
                self.delete(&lock);
                self.store_lock(&Lock { who: who.clone(), ..lock })?;
            }
        }
        self.update_actor(&actor.name, |actor| actor.tasks.clear()).map(drop)
    }

    fn new_placeholder(&mut self, lane: &str, worktree: &str, lead: String) -> Result<Actor> {
        let first_choice = self.caller.chosen(&format!("task@{}", slug(lane)))?;
        let (mut name, mut number) = (first_choice.clone(), 1);
        while self.actor(&name)?.is_some() {
            number += 1;
            name = format!("{first_choice}-{number}");
        }
        self.head.has_tasks = true;
        self.new_actor(name.clone(), Vec::new())?;
        self.update_actor(&name, |actor| {
            (actor.kind, actor.ambiguous, actor.assigned_by) = (ActorKind::Agent, false, Some(lead));
            (actor.worktree, actor.lane) = (worktree.to_owned(), lane.to_owned());
        })?;
        self.known_actor(&name)
    }

    /// The tasks that wait in a lane of the caller's owner, oldest first. Those with no intent come last.
    fn tasks_for(&self, lane: &str) -> Result<Vec<(Actor, Vec<Intent>)>> {
        let mut tasks = Vec::new();
        for placeholder in self.indexed::<Actor>([Actor::waiting_in(lane)])? {
            if placeholder.owner == self.caller.owner {
                let intents = self.open_intents_of(&placeholder.name)?;
                tasks.push((placeholder, intents));
            }
        }
        tasks.sort_by_key(|(_, intents)| intents.first().map_or(u64::MAX, |intent| intent.id));
        Ok(tasks)
    }

    fn hand_over(&mut self, placeholder: &Actor, intents: Vec<Intent>, locks: Vec<Lock>) -> Result<()> {
        let (me, worktree, lane) = (self.me.clone(), self.caller.worktree.clone(), self.caller.lane.clone());
        let lead = placeholder.assigned_by.as_deref().unwrap_or_default();
        let symbols: Vec<_> = locks.iter().map(|lock| lock.symbol.clone()).collect();
        let task = TakenTask {
            lead: lead.to_owned(),
            lane: lane.clone(),
            worktree: worktree.clone(),
            intents: intents.iter().map(|intent| intent.id).collect(),
            symbols: symbols.clone(),
        };
        self.update_actor(&me, |me| me.tasks.push(task))?;
        let mut notice = format!("You have taken over what {lead} prepared for this lane.");
        let mut entry = Entry { holder: Some(placeholder.name.clone()), ..self.entry(Event::TookOver, None) };
        for intent in intents {
            let description = words::quoted_up_to(&intent.description, limits::TEXT_CHARS_MAX);
            notice += &format!(" Your intent is {}: {description}.", intent.id);
            if intent.places().next().is_some() {
                notice += &format!(" It names {}.", listed(intent.places()));
            }
            (entry.intent, entry.text) = (Some(intent.id), Some(intent.description.clone()));
            self.put(&Intent { who: me.clone(), worktree: worktree.clone(), lane: lane.clone(), ..intent })?;
        }
        for lock in locks {
            self.delete(&lock);
            let mut lock = Lock { who: me.clone(), worktree: worktree.clone(), lane: lane.clone(), ..lock };
            lock.renew(self.now);
            self.store_lock(&lock)?;
        }
        if !symbols.is_empty() {
            notice += &format!(" You hold {}.", listed(&symbols));
        }
        self.log(Entry { symbols, ..entry })?;
        self.notify(&me, notice)?;
        self.forget_actor(&placeholder.name)
    }
}
