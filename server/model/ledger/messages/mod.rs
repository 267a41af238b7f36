//! Writing to the room, to one actor, or in an intent's thread.

pub mod inbox;
pub mod questions;
pub mod to_lane;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::storage::key::Key;
use super::storage::transaction::{Record, Transaction, next};
use super::validate::{self, vocabulary};
use super::{Actor, Intent, IntentId, Page};
use crate::model::{Error, Result, Time, limits};

/// The sender of notices, whose name no actor can take.
const NOTIFIER: &str = "elbow";

pub fn is_reserved_name(name: &str) -> bool {
    name.eq_ignore_ascii_case(NOTIFIER)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub id: u64,
    pub at: Time,
    pub kind: MessageKind,
    /// Who wrote or caused it; `elbow` for a notice about the reader's own locks and waits.
    pub from: String,
    /// Set for a direct message. With neither this nor `thread`, it is for the room.
    pub to: Option<String>,
    pub thread: Option<IntentId>,
    pub text: String,
    /// Those who are asked to answer.
    pub mentions: Vec<String>,
    /// The items of the thread's contract that it points at.
    pub items: Vec<String>,
    /// The question that it asks or answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ticket: Option<u64>,
    /// Its sender was an observer when it was written.
    #[serde(default, rename = "fromObserver", skip_serializing_if = "std::ops::Not::not")]
    pub from_observer: bool,
}

vocabulary! {
    MessageKind, "kind of message" {
        /// The text is the sender's own words, as it is for a question, an answer and a verdict.
        Said = "said",
        Question = "question",
        Answer = "answer",
        Verdict = "verdict",
        /// Elbow wrote the text, and has quoted any actor's words in it.
        Notice = "notice",
        /// A notice that a contract changed or ended.
        Contract = "contract",
    }
}

/// Where a message goes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Channel {
    #[default]
    Room,
    /// Between the caller and this actor. [`Say`] also takes the name of a lane that an actor has worked in.
    Direct(String),
    Thread(IntentId),
}

impl Channel {
    fn list(&self, me: &str) -> Key {
        let messages = Key::new("message-in");
        match self {
            Self::Room => messages.part("room"),
            Self::Direct(other) => messages.part("direct").part(me.min(other)).part(me.max(other)),
            Self::Thread(id) => messages.part("thread").number(*id),
        }
    }
}

impl Message {
    /// Where `reader` would answer it.
    pub fn channel(&self, reader: &str) -> Channel {
        match (&self.to, self.thread) {
            (Some(to), _) => Channel::Direct(if to == reader { &self.from } else { to }.clone()),
            (None, Some(thread)) => Channel::Thread(thread),
            (None, None) => Channel::Room,
        }
    }
}

impl Record for Message {
    const TABLE: &str = "message";

    fn key(&self) -> Key {
        Self::table().number(self.id)
    }

    fn index_keys(&self) -> Vec<Key> {
        let list = match &self.to {
            // Notices are filed as the reader's conversation with itself.
            Some(to) if self.kind == MessageKind::Notice => Channel::Direct(to.clone()).list(to),
            _ => self.channel(&self.from).list(&self.from),
        };
        vec![list.number(self.id)]
    }
}

/// Sends a message. In a thread it reaches the intent's owner, those who follow, and those mentioned by
/// `@name`; `@allthread` mentions everyone who wrote in it or follows it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Say {
    pub channel: Channel,
    pub text: String,
    /// Besides those in the text.
    pub mentions: Vec<String>,
    /// Names of items in the thread's contract.
    pub items: Vec<String>,
}

impl Say {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Message> {
        let (text, me) = (validate::required("a message", &self.text)?, transaction.me.clone());
        transaction.warn_if_long_or_code(&text);
        if let Some(lane) = transaction.lane_meant_by(&self.channel)?.filter(|_| self.items.is_empty()) {
            return transaction.send_to_lane(&lane, text);
        }
        let channel = transaction.known_channel(&self.channel)?;
        // A plain message answers neither a contract, which takes a verdict, nor a ticket.
        let answers = transaction.drop_pending_replies(&me, |pending| {
            pending.channel == channel && matches!(pending.kind, MessageKind::Said | MessageKind::Verdict)
        })?;
        let (mut message, mut concerned) = (transaction.new_message(MessageKind::Said, text)?, Vec::new());
        match channel {
            Channel::Thread(thread) => {
                let items = transaction.items_named(thread, &self.items)?;
                message.thread = Some(thread);
                message.items = items.iter().map(|item| item.name.to_string()).collect();
                for item in &items {
                    concerned.extend(transaction.reviews_of(item)?.into_iter().map(|review| review.who));
                }
            }
            _ if !self.items.is_empty() => {
                return Err(Error::bad_input("only a message in a thread can point at items"));
            }
            Channel::Room => {}
            Channel::Direct(to) => {
                if let Some(question) = transaction.only_question_from(&to)? {
                    return transaction.answer(question, message.text);
                }
                // An answer needs none in turn, or two agents would thank each other for ever.
                let asks = to != me && (!answers || message.text.contains('?'));
                message.mentions.extend(asks.then(|| to.clone()));
                return transaction.send(Message { to: Some(to), ..message }, []);
            }
        }
        message.mentions = transaction.mentioned(&self.mentions, &message.text, message.thread)?;
        transaction.send(message, concerned.into_iter().filter(|who| *who != me))
    }
}

/// Follows a thread, or stops.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Follow {
    pub thread: IntentId,
    pub follow: bool,
}

/// One who has written in a thread or follows it.
#[derive(Serialize, Deserialize)]
pub(super) struct Member {
    pub thread: IntentId,
    who: String,
    follows: bool,
}

impl Record for Member {
    const TABLE: &str = "member";

    fn key(&self) -> Key {
        Self::table().number(self.thread).part(&self.who)
    }
}

impl Follow {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Intent> {
        let intent = transaction.with_staleness(transaction.intent(self.thread)?)?;
        let member = Member { thread: self.thread, who: transaction.me.clone(), follows: self.follow };
        if self.follow {
            transaction.put(&member)?;
        } else {
            transaction.delete(&member);
        }
        Ok(intent)
    }
}

/// Reads a channel, and marks nothing as read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    pub channel: Channel,
    pub page: Page,
}

impl History {
    pub(super) fn apply(&self, transaction: &mut Transaction) -> Result<Vec<Message>> {
        let (range, order, limit) =
            self.page.of(&transaction.known_channel(&self.channel)?.list(&transaction.me));
        transaction.indexed_page(&range, order, limit)
    }
}

impl Transaction<'_> {
    /// A direct message goes to a lane if it names a task that waits there, or a lane that no actor is named after.
    fn lane_meant_by(&self, channel: &Channel) -> Result<Option<String>> {
        let Channel::Direct(name) = channel else { return Ok(None) };
        let lane_of = |actor: &Actor| self.with_owner(actor.owner.as_deref(), &actor.lane);
        Ok(match self.known_actor(name) {
            Ok(actor) => actor.is_placeholder().then(|| lane_of(&actor)),
            Err(_) => self.actors()?.iter().map(lane_of).find(|lane| lane == name),
        })
    }

    fn known_channel(&self, channel: &Channel) -> Result<Channel> {
        Ok(match channel {
            Channel::Room => Channel::Room,
            Channel::Direct(who) => Channel::Direct(self.known_actor(who)?.name),
            Channel::Thread(thread) => Channel::Thread(self.intent(*thread)?.id),
        })
    }

    /// A message from the caller to the room, to fill in and pass to [`Self::send`].
    pub(super) fn new_message(&self, kind: MessageKind, text: String) -> Result<Message> {
        let is_own_words = matches!(kind, MessageKind::Said | MessageKind::Answer | MessageKind::Verdict);
        Ok(Message {
            from_observer: is_own_words && self.my_actor()?.observer,
            id: 0,
            at: self.now,
            kind,
            from: self.me.clone(),
            to: None,
            thread: None,
            text,
            mentions: Vec::new(),
            items: Vec::new(),
            ticket: None,
        })
    }

    /// Tells an actor something about its own locks, waits or questions. Returns the message's id.
    pub(super) fn notify(&mut self, who: &str, text: String) -> Result<u64> {
        let notice = Message {
            from: NOTIFIER.to_owned(),
            to: Some(who.to_owned()),
            ..self.new_message(MessageKind::Notice, text)?
        };
        Ok(self.send(notice, [])?.id)
    }

    /// Stores a message and delivers it to its channel's readers and to `also`.
    pub(super) fn send(
        &mut self,
        message: Message,
        also: impl IntoIterator<Item = String>,
    ) -> Result<Message> {
        let message = Message { id: next(&mut self.head.messages), ..message };
        let mut readers = BTreeSet::from_iter(message.mentions.iter().cloned());
        if let Some(thread) = message.thread {
            let members = self.all::<Member>(&Member::table().number(thread))?;
            if members.iter().all(|member| member.who != message.from) {
                self.put(&Member { thread, who: message.from.clone(), follows: false })?;
            }
            readers.extend(members.into_iter().filter(|member| member.follows).map(|member| member.who));
            readers.insert(self.intent(thread)?.who);
            readers.remove(&message.from);
        }
        readers.extend(also.into_iter().chain(message.to.clone()));
        self.put(&message)?;
        self.deliver(&message, &readers)?;
        Ok(message)
    }

    /// Everyone but the caller who is in `names`, which must exist, or follows an `@` in `text`.
    pub(super) fn mentioned(
        &self,
        names: &[String],
        text: &str,
        thread: Option<IntentId>,
    ) -> Result<Vec<String>> {
        validate::check_count(names, "mentions")?;
        let in_name = |character: char| character.is_alphanumeric() || "@-_/.".contains(character);
        let written = text.split(|character| !in_name(character)).filter_map(|word| word.strip_prefix('@'));
        let written = written.map(|name| (name.trim_end_matches('.'), false));
        let mut mentioned = BTreeSet::new();
        for (name, must_exist) in names.iter().map(|name| (name.as_str(), true)).chain(written) {
            match thread {
                Some(thread) if name.trim_start_matches('@') == "allthread" => {
                    let members = self.all::<Member>(&Member::table().number(thread))?;
                    mentioned.extend(
                        members.into_iter().map(|member| member.who).chain([self.intent(thread)?.who]),
                    );
                }
                _ if must_exist => mentioned.extend([self.known_actor(name)?.name]),
                _ => mentioned.extend(self.actor(name)?.map(|actor| actor.name)),
            }
        }
        mentioned.remove(&self.me);
        Ok(mentioned.into_iter().collect())
    }

    pub(super) fn warn_if_long_or_code(&mut self, text: &str) {
        if text.chars().count() > limits::MESSAGE_CHARS_SOFT {
            self.warnings
                .push("that was a long message; a sentence or two costs its readers less".to_owned());
        }
        let is_code = |line: &str| {
            line.contains("```") || ["@@ -", "diff --git", "+++ "].iter().any(|start| line.starts_with(start))
        };
        if text.lines().any(is_code) {
            self.warnings.push(
                "that message holds code; name the symbol instead, or put its shape in a contract".to_owned(),
            );
        }
    }
}
