//! The table of requests, and the steps that every one of them goes through.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::storage::key::Key;
use super::storage::transaction::{Record, Transaction};
use super::*;
use crate::model::{ErrorCode, Result, Time, limits};

/// Decides one request. A store calls this inside a transaction and commits the writes, if there are any,
/// before it passes the reply on. An `Err` is a fault of the store; the rules' own errors are in the outcome.
pub fn apply(records: &dyn Records, request: &Request, now: Time) -> Result<Outcome> {
    let writes = request.action.writes();
    let mut transaction = Transaction::begin(records, &request.caller, now)?;
    let id = request.id.as_deref().filter(|_| writes).map(|id| Receipt::id(&request.caller, id));
    if let Some(id) = &id
        && let Some(Receipt { reply, .. }) = transaction.get(&Receipt::key_of(id))?
    {
        return Ok(Outcome { reply, writes: Writes::new() });
    }
    let mut reply = match transaction.decide(&request.action) {
        Err(error) if error.code.is_refusal() => {
            transaction = Transaction::begin(records, &request.caller, now)?;
            Err(error)
        }
        Err(error) if error.code == ErrorCode::LedgerCorrupt => return Err(error),
        Err(error) => return Ok(Outcome { reply: Err(error), writes: Writes::new() }),
        reply => reply,
    };
    // A read also sees the locks and waits that have expired, but only the next write stores that.
    if !writes || (id.is_none() && transaction.records.writes.is_empty()) {
        return Ok(Outcome { reply, writes: Writes::new() });
    }
    // A receipt alone is no change: waiters ask again after each, and would keep waking one another.
    let is_change = !transaction.records.writes.is_empty();
    if let Ok(reply) = &mut reply {
        reply.cursor += u64::from(is_change);
    }
    if let Some(id) = id {
        let receipt = Receipt { id, at: now, reply };
        transaction.put(&receipt)?;
        reply = receipt.reply;
    }
    if is_change {
        transaction.collect_garbage()?;
        transaction.advance_cursor()?;
    } else {
        transaction.collect_receipts()?;
    }
    Ok(Outcome { reply, writes: transaction.into_writes()? })
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// With an id, a write that is sent again is applied once and gets the same reply.
    pub id: Option<String>,
    pub caller: Caller,
    pub action: Action,
}

#[derive(Debug)]
pub struct Outcome {
    pub reply: Result<Reply<Answer>>,
    pub writes: Writes,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply<T> {
    pub answer: T,
    /// The caller's name.
    pub me: String,
    /// Messages that the caller has not taken yet, counted up to a page.
    pub unread: usize,
    /// The request succeeded, but the caller should hear this.
    pub warnings: Vec<String>,
    /// The state that this reply shows. Wait for a change after it.
    pub cursor: Cursor,
    /// The ledger's clock, which on a team is not the caller's.
    pub now: Time,
    /// When a wait or a question next changes by itself. No write marks that moment, so set a timer.
    pub due: Option<Time>,
}

impl Reply<Answer> {
    /// None if this answers another kind of request than `A`.
    pub fn typed<A: Ask>(self) -> Option<Reply<A::Answer>> {
        let Self { answer, me, unread, warnings, cursor, now, due } = self;
        Some(Reply { answer: A::answer(answer)?, me, unread, warnings, cursor, now, due })
    }
}

/// Pairs a request's type with its answer's.
pub trait Ask: Into<Action> {
    type Answer;

    fn answer(answer: Answer) -> Option<Self::Answer>;
}

/// Each row names a request, its answer and whether it may write. The rule is the request's `apply` method.
/// `as` gives the name on the wire, where that differs from the type's.
macro_rules! requests {
    ($($request:ident $(as $wire:literal)? -> $answer:ty, $writes:literal;)+) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub enum Action {
            $($(#[serde(rename = $wire)])? $request($request),)+
        }

        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        #[allow(clippy::large_enum_variant, reason = "an answer is made once and moved twice")]
        pub enum Answer {
            $($(#[serde(rename = $wire)])? $request($answer),)+
        }

        impl Action {
            /// Whether it may write. The others also work on a ledger that is read-only or busy.
            pub fn writes(&self) -> bool {
                match self {
                    $(Self::$request(_) => $writes == "writes",)+
                }
            }

            fn apply(&self, transaction: &mut Transaction) -> Result<Answer> {
                match self {
                    $(Self::$request(request) => request.apply(transaction).map(Answer::$request),)+
                }
            }
        }

        $(impl From<$request> for Action {
            fn from(request: $request) -> Self {
                Self::$request(request)
            }
        }

        impl Ask for $request {
            type Answer = $answer;

            fn answer(answer: Answer) -> Option<$answer> {
                if let Answer::$request(answer) = answer { Some(answer) } else { None }
            }
        })+
    };
}

requests! {
    Heartbeat as "hello" -> Actor, "writes";
    SetAway -> Actor, "writes";
    Observe -> Actor, "writes";
    Who -> Vec<Actor>, "reads";
    TakeName -> Actor, "writes";
    EndSession -> Vec<Lock>, "writes";
    RecordCaller as "announce" -> (), "writes";
    LookUpCaller as "recall" -> Option<Caller>, "reads";

    TakeLock as "lock" -> Granted, "writes";
    Release -> Vec<Lock>, "writes";
    EndWorktrees -> Vec<Lock>, "writes";
    Edited -> (), "writes";
    Renamed -> Vec<Lock>, "writes";
    Queue -> QueueResult, "writes";
    TellWhenFree -> Inspection, "writes";
    LeaveQueue -> (), "writes";
    Inspect -> Inspection, "reads";

    Declare -> Declared, "writes";
    Start -> Intent, "writes";
    Finish -> Finished, "writes";
    EndLanded -> (), "writes";
    ReadLog -> Vec<Entry>, "reads";
    OpenTask -> Actor, "writes";
    TakeOverTask -> bool, "writes";
    MarkAttempts -> Attempts, "writes";
    ShowAttempts -> Attempts, "reads";

    WriteItems -> Written, "writes";
    RemoveItems -> Vec<Item>, "writes";
    GiveVerdict as "judge" -> VerdictGiven, "writes";
    ShowContract -> Contract, "reads";
    ShowOutstanding -> Outstanding, "reads";
    SearchItems -> Hits, "reads";
    BreakingItems -> Vec<BreakingItem>, "reads";

    AskObserver -> Question, "writes";
    AnswerQuestion -> Question, "writes";
    ShowQuestion -> Question, "reads";

    Say -> Message, "writes";
    SayToLane -> Message, "writes";
    Follow -> Intent, "writes";
    History -> Vec<Message>, "reads";
    PeekInbox -> Inbox, "reads";
    TakeInbox -> Inbox, "writes";
    MarkRead -> (), "writes";
    TakeUnanswered -> Vec<Message>, "writes";

    Mute -> Vec<String>, "writes";
    Dismiss -> (), "writes";
    Undismiss -> (), "writes";

    PublishLane -> (), "writes";
    WithdrawLanes -> (), "writes";
    ListLanes -> Vec<LaneHead>, "reads";
    ReadLanes -> Vec<Published>, "reads";

    FileState -> FileClaims, "reads";
    Overview -> LedgerOverview, "reads";
    ChangesAfter -> Changes, "reads";
}

impl Transaction<'_> {
    fn decide(&mut self, action: &Action) -> Result<Reply<Answer>> {
        self.identify(action.writes())?;
        self.end_my_lapsed_locks()?;
        self.run_due_work()?;
        if matches!(action, Action::Declare(_) | Action::TakeLock(_) | Action::Queue(_) | Action::Edited(_)) {
            self.take_over_task()?;
        }
        if action.writes() && !matches!(action, Action::EndSession(_)) {
            self.take_held_messages()?;
        }
        let answer = action.apply(self)?;
        self.run_due_work()?;
        Ok(Reply {
            answer,
            unread: self.unread()?,
            me: self.me.clone(),
            warnings: std::mem::take(&mut self.warnings),
            cursor: self.head.cursor,
            now: self.now,
            due: self.head.queue_due.into_iter().chain(self.head.questions_due).min(),
        })
    }

    /// Serves the queue and moves questions on, if their time has come or a lock has ended.
    pub(super) fn run_due_work(&mut self) -> Result<()> {
        // Several small steps back of the clock, each within `CLOCK_SLACK`, can end a lock that has waiters.
        let is_set_back = self.head.queue_due.is_some() && self.now < self.head.written;
        if self.is_due(self.head.queue_due) || is_set_back || !self.ended.is_empty() {
            self.serve_queue()?;
        }
        if self.is_due(self.head.questions_due) {
            self.escalate_questions()?;
        }
        Ok(())
    }

    /// A clock that was set back makes everything due, since no deadline can be trusted then.
    pub(super) fn is_due(&self, due: Option<Time>) -> bool {
        due.is_some_and(|due| due <= self.now || self.now + limits::CLOCK_SLACK < self.head.written)
    }
}

/// The reply to a request with an id. Refusals are kept too: a late copy must not succeed behind the
/// caller's back. Garbage collection reads the reply as raw JSON.
#[derive(Serialize, Deserialize)]
pub(super) struct Receipt<R = Box<RawValue>> {
    id: String,
    pub at: Time,
    reply: R,
}

impl Receipt {
    /// Clients start their ids with the time, so that the receipts of one commit share a page of the store.
    fn id(caller: &Caller, id: &str) -> String {
        let hash = blake3::hash(caller.session(&caller.key).part(id).0.as_bytes());
        format!("{id:.12}{}", &hash.to_hex()[..32])
    }

    fn key_of(id: &str) -> Key {
        Self::table().part(id)
    }
}

impl<R: Serialize + DeserializeOwned> Record for Receipt<R> {
    const TABLE: &str = "receipt";

    fn key(&self) -> Key {
        Receipt::key_of(&self.id)
    }
}
