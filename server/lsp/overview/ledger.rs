//! The overview's nodes for locks, intents, questions and messages.

use super::{CHILDREN_SHOWN, Tree, node};
use crate::engine::message_line;
use crate::lsp::commands::{Action, Target};
use crate::lsp::extensions::Node;
use crate::model::ledger::{Channel, Intent, Lock, Message, MessageKind, Question};
use crate::model::{limits, words};

impl Tree<'_> {
    pub(super) fn lock(&self, lock: &Lock) -> Node {
        let (action, title, who) = match lock.who == self.me {
            true => (Action::Release, "Release", "you"),
            false => (Action::Notify, "Tell me when free", lock.who.as_str()),
        };
        let reason = words::saying(lock.reason.as_deref());
        let tooltip = format!("{}, locked by {} in {}{reason}", lock.symbol, lock.who, lock.lane);
        Node {
            tooltip: Some(words::plain(&tooltip).into()),
            location: self.place(&lock.symbol),
            actions: vec![action.command(title, &self.target(&lock.symbol))],
            ..node("lock", lock.symbol.short(), &format!("{who}{reason}"))
        }
    }

    pub(super) fn intent(&self, intent: &Intent) -> Node {
        let places = intent
            .places()
            .map(|it| Node { location: self.place(&it), ..node("symbol", it.short(), it.path.as_str()) });
        let target = Target { uri: self.worktree.uri(None), intent: Some(intent.id), ..Target::default() };
        let is_mine = intent.who == self.me;
        let actions =
            [(Action::Finish, "Finish"), (Action::Abandon, "Abandon")].into_iter().filter(|_| is_mine);
        let who = if is_mine { "you" } else { &intent.who };
        Node {
            location: intent.places().next().and_then(|first| self.place(&first)),
            actions: actions.map(|(action, title)| action.command(title, &target)).collect(),
            children: places.take(CHILDREN_SHOWN).collect(),
            ..node("intent", &intent.description, &format!("{who}, {}", intent.state))
        }
    }

    pub(super) fn question(&self, question: &Question) -> Node {
        let target =
            Target { uri: self.worktree.uri(None), ticket: Some(question.ticket), ..Target::default() };
        Node {
            tooltip: Some(words::plain(&question.text).into()),
            actions: vec![Action::Answer.command("Answer…", &target)],
            ..node("question", &question.text, &question.who)
        }
    }

    pub(super) fn message(&self, message: &Message) -> Node {
        let mut target = Target { uri: self.worktree.uri(None), ..Target::default() };
        let mut actions = vec![Action::Inbox.command("Read all", &target)];
        match message.channel(&self.me) {
            Channel::Direct(actor) => target.to = Some(actor),
            Channel::Thread(thread) => target.intent = Some(thread),
            Channel::Room => {}
        }
        if message.kind != MessageKind::Notice {
            actions.insert(0, Action::Say.command("Write back…", &target));
        }
        let tooltip = Some(message_line(message, limits::TEXT_CHARS_MAX));
        Node { tooltip, actions, ..node("message", &message.text, &message.from) }
    }
}
