//! The overview's nodes for locks, intents, questions and messages.

use super::{CHILDREN_SHOWN, Tree, node};
use crate::lsp::commands::{Action, Target, talk};
use crate::lsp::extensions::Node;
use crate::model::ledger::{Intent, Lock, Message, Question};
use crate::model::{limits, words};

impl Tree<'_> {
    pub(super) fn lock(&self, lock: &Lock) -> Node {
        let (action, title, who) = match lock.who == self.me {
            true => (Action::Release, "Release", "you"),
            false => (Action::Notify, "Tell me when free", lock.who.as_str()),
        };
        let message =
            (lock.who != self.me).then(|| self.message_to(&lock.who, &lock.lane, Some(&lock.symbol)));
        let reason = words::saying(lock.reason.as_deref());
        let tooltip = format!("{}, locked by {} in {}{reason}", lock.symbol, lock.who, lock.lane);
        Node {
            tooltip: Some(words::plain(&tooltip).into()),
            location: self.place(&lock.symbol),
            actions: [action.command(title, &self.target(&lock.symbol))].into_iter().chain(message).collect(),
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

    pub(super) fn message(&self, message: &Message, is_unread: bool) -> Node {
        let reply = talk::reply_to(message, &self.me, self.worktree.uri(None));
        let worktree = Target { uri: self.worktree.uri(None), ..Target::default() };
        let read = Action::Inbox.command(if is_unread { "Read all" } else { "Open the history" }, &worktree);
        let actions = reply
            .map(|(action, target)| action.command("Write back…", &target))
            .into_iter()
            .chain([read])
            .collect();
        let tooltip = Some(talk::line_of(message, limits::TEXT_CHARS_MAX));
        Node { tooltip, actions, ..node("message", &talk::text_of(message), &message.from) }
    }
}
