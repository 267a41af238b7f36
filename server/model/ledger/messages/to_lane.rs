//! Messages to whoever works in a lane, now or next.

use serde::{Deserialize, Serialize};

use crate::model::ledger::storage::key::Key;
use crate::model::ledger::storage::transaction::{Record, Transaction};
use crate::model::ledger::{Actor, ActorKind, Message, MessageKind, Presence, validate};
use crate::model::{Result, limits};

/// Writes to a lane that the caller knows to exist, even if the ledger has never heard of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SayToLane {
    pub lane: String,
    pub text: String,
}

/// A message that no agent in its lane has got yet.
#[derive(Serialize, Deserialize)]
pub(crate) struct HeldMessage {
    /// The sender's owner. `message.to` is the lane's name as the sender knows it.
    owner: Option<String>,
    pub message: Message,
    /// Those who have it already.
    readers: Vec<String>,
}

impl Record for HeldMessage {
    const TABLE: &str = "held";

    fn key(&self) -> Key {
        Self::table().number(self.message.id)
    }
}

impl HeldMessage {
    fn is_for(&self, actor: &Actor) -> bool {
        let lane = self.message.to.as_deref().unwrap_or_default();
        let without_owner =
            actor.owner.as_ref().and_then(|owner| lane.strip_prefix(owner)?.strip_prefix('/'));
        let is_there = without_owner == Some(&actor.lane)
            || (actor.lane == lane && (actor.owner == self.owner || without_owner.is_some()));
        is_there && !actor.is_placeholder() && !self.readers.contains(&actor.name)
    }
}

impl SayToLane {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Message> {
        validate::identifier("a lane's name", &self.lane)?;
        let text = validate::required("a message", &self.text)?;
        transaction.warn_if_long_or_code(&text);
        transaction.send_to_lane(&self.lane, text)
    }
}

impl Transaction<'_> {
    /// Each actor that is present in the lane gets a direct message. If none of them is an agent, the message
    /// also waits for the next agent there. The answer has the lane in `to` and its readers in `mentions`.
    pub(crate) fn send_to_lane(&mut self, lane: &str, text: String) -> Result<Message> {
        let message = Message { to: Some(lane.to_owned()), ..self.new_message(MessageKind::Said, text)? };
        let mut held =
            HeldMessage { owner: self.caller.owner.clone(), message, readers: vec![self.me.clone()] };
        let mut present = self.actors()?;
        present.retain(|actor| actor.presence != Presence::Offline && held.is_for(actor));
        for actor in &present {
            held.message.id = self.send_copy(&mut held, actor)?;
        }
        if present.iter().all(|actor| actor.kind != ActorKind::Agent) {
            self.head.messages += 1;
            self.head.has_held_messages = true;
            held.message.id = self.head.messages;
            self.put(&held)?;
        }
        if present.is_empty() {
            let lane = validate::listed([lane]);
            self.warnings.push(format!("nobody is at work in {lane}; whoever comes next gets the message"));
        }
        Ok(Message { mentions: present.into_iter().map(|actor| actor.name).collect(), ..held.message })
    }

    /// Gives the caller the messages that wait in its lane.
    pub(crate) fn take_held_messages(&mut self) -> Result<()> {
        if !self.head.has_held_messages {
            return Ok(());
        }
        let (me, mut are_any_left) = (self.my_actor()?, false);
        for mut held in self.all::<HeldMessage>(&HeldMessage::table())? {
            let mut is_over = !self.now.is_within(held.message.at, limits::ABSENCE_MAX);
            if !is_over && held.is_for(&me) {
                self.send_copy(&mut held, &me)?;
                self.put(&held)?;
                is_over = me.kind == ActorKind::Agent;
            }
            if is_over {
                self.delete(&held);
            }
            are_any_left |= !is_over;
        }
        self.head.has_held_messages = are_any_left;
        Ok(())
    }

    /// Returns the id of the copy.
    fn send_copy(&mut self, held: &mut HeldMessage, reader: &Actor) -> Result<u64> {
        held.readers.push(reader.name.clone());
        let (to, mentions) = (Some(reader.name.clone()), vec![reader.name.clone()]);
        Ok(self.send(Message { to, mentions, ..held.message.clone() }, [])?.id)
    }
}
