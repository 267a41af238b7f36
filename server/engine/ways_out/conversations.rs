//! Reaching the person whom a finding names, and reading back what was said.

use std::collections::BTreeMap;

use crate::engine::{Engine, Identity, no_progress};
use crate::lanes::LaneKind;
use crate::model::ledger::{
    Actor, ActorKind, Channel, Heartbeat, History, MarkRead, Message, MessageKind, Page, PeekInbox, Presence,
    Who, is_named_after,
};
use crate::model::{Error, ErrorCode, Result};

/// A history goes back over this many of the ledger's messages, whoever they were for.
const MESSAGES_SEARCHED: u64 = 100;
/// Each conversation costs one request.
const CONVERSATIONS_READ: usize = 12;

/// Someone to write to, under the name that findings give them.
#[derive(Clone, PartialEq)]
pub struct Contact {
    pub who: String,
    pub lane: Option<String>,
}

impl Engine {
    /// Everyone who has a lane, however long they have been quiet, and then the other actors.
    pub fn contacts(&self) -> Result<Vec<Contact>> {
        let (snapshot, actors) = (self.snapshot(&no_progress)?, self.ask(Who)?);
        let lanes =
            snapshot.lanes.iter().filter(|it| it.kind != LaneKind::Trunk && !it.bot && !it.is(&snapshot.me));
        let mut contacts: Vec<_> =
            lanes.map(|lane| Contact { who: lane.owner.clone(), lane: Some(lane.name.clone()) }).collect();
        for actor in actors.answer.into_iter().filter(|actor| actor.name != actors.me) {
            let has_ended = actor.kind == ActorKind::Agent && actor.presence == Presence::Offline;
            if !has_ended && !contacts.iter().any(|it| is_named_after(&actor.name, &it.who)) {
                contacts.push(Contact { who: actor.name, lane: None });
            }
        }
        Ok(contacts)
    }

    /// The actor whose inbox reaches a contact. For someone without Elbow, the error gives their e-mail.
    pub fn actor_for(&self, Contact { who, lane }: &Contact) -> Result<String> {
        let actors = self.ask(Who)?.answer;
        // On a team, a lane's name starts with its owner's.
        let is_in_lane = |it: &Actor| {
            lane.as_ref().is_some_and(|lane| {
                *lane == it.lane || lane.split_once('/').is_some_and(|(_, own)| own == it.lane)
            })
        };
        let is_them = |it: &Actor| it.name == *who || is_named_after(&it.name, who);
        let exact = actors.iter().find(|it| is_them(it) && is_in_lane(it));
        if let Some(actor) = exact.or_else(|| actors.iter().find(|it| it.name == *who && lane.is_none())) {
            return Ok(actor.name.clone());
        }
        let snapshot = self.snapshot(&no_progress)?;
        let lane = snapshot.lanes.iter().find(|it| Some(&it.name) == lane.as_ref());
        if let Some(worktree) = lane.filter(|lane| lane.owner == *who).and_then(|lane| lane.worktree.clone())
        {
            // The person in a worktree has no inbox until the ledger has heard of them.
            return Ok(Engine::new(worktree, Identity::default()).ask(Heartbeat)?.me);
        }
        let is_owner = |it: &&Actor| it.kind == ActorKind::Person && it.owner.as_ref() == Some(who);
        if let Some(actor) = actors.iter().find(|it| is_them(it)).or(actors.iter().find(is_owner)) {
            return Ok(actor.name.clone());
        }
        let email = lane.and_then(|lane| snapshot.email_of(who, lane));
        let way = email.map_or_else(String::new, |email| format!("; write to {email}"));
        Err(Error::new(ErrorCode::NotAllowed, format!("{who} does not use Elbow here{way}")))
    }

    /// The unread messages, but for those that I have answered.
    pub fn unanswered(&self) -> Result<Vec<Message>> {
        let reply = self.ask(PeekInbox::default())?;
        let (me, mut unread) = (reply.me, reply.answer.messages);
        let said = self.conversations_of(&unread, &me)?;
        unread.retain(|message| {
            let answers = |mine: &Message| match message.kind {
                MessageKind::Question => mine.ticket == message.ticket,
                _ => mine.channel(&me) == message.channel(&me),
            };
            !said.iter().any(|it| it.from == me && it.id > message.id && answers(it))
        });
        Ok(unread)
    }

    /// An inbox is read in order, so this stops at the first message that I have not answered.
    pub fn mark_answered_as_read(&self) -> Result<()> {
        let last = self.ask(PeekInbox::default())?.answer.cursor;
        let through = self.unanswered()?.first().map_or(last, |first| last.min(first.id - 1));
        self.ask(MarkRead { after: None, through }).map(drop)
    }

    /// The latest messages to me, read or not, with the oldest first.
    pub fn received(&self) -> Result<Vec<Message>> {
        // A cursor past the end comes back as the id of the ledger's last message.
        let last = self.ask(PeekInbox { after: Some(u64::MAX), limit: None })?.answer.cursor;
        let after = Some(last.saturating_sub(MESSAGES_SEARCHED));
        Ok(self.ask(PeekInbox { after, limit: None })?.answer.messages)
    }

    /// `messages`, with the latest of the conversations that they belong to, the oldest first.
    pub fn conversations_of(&self, messages: &[Message], me: &str) -> Result<Vec<Message>> {
        let mut all: BTreeMap<_, _> = messages.iter().map(|message| (message.id, message.clone())).collect();
        let mut channels: Vec<Channel> = Vec::new();
        for message in messages.iter().rev().filter(|message| message.kind != MessageKind::Notice) {
            let channel = message.channel(me);
            if channels.len() < CONVERSATIONS_READ && !channels.contains(&channel) {
                channels.push(channel.clone());
                match self.ask(History { channel, page: Page { limit: Some(20), ..Page::default() } }) {
                    Ok(reply) => all.extend(reply.answer.into_iter().map(|message| (message.id, message))),
                    // Its sender or its thread has been forgotten.
                    Err(error) if error.code == ErrorCode::NotFound => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(all.into_values().collect())
    }
}
