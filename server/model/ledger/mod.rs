//! What people say, and the rules for it.
//!
//! [`apply`] decides a [`Request`] from the [`Records`] that it concerns and the time, and returns the
//! reply with the writes to commit. `request.rs` lists every request; each stands beside its rule.

mod activity_log;
mod actors;
mod attempts;
mod contracts;
mod intents;
mod landed;
mod locks;
mod messages;
mod mutes;
mod published_lanes;
mod request;
mod storage;
mod validate;
mod views;

pub use self::activity_log::{Entry, Event, Page, ReadLog};
pub use self::actors::caller_handoff::{LookUpCaller, RecordCaller};
pub use self::actors::sessions::{Caller, TakeName, is_named_after};
pub use self::actors::tasks::{OpenTask, TakeOverTask};
pub use self::actors::{Actor, ActorKind, EndSession, Heartbeat, Observe, Presence, Relation, SetAway, Who};
pub use self::attempts::{Attempts, MarkAttempts, ShowAttempts};
pub use self::contracts::breaking_index::{BreakingItem, BreakingItems, word_hashes};
pub use self::contracts::item_name::{ItemKind, ItemName};
pub use self::contracts::items::{Hits, Item, ItemState, Op, SearchItems, Side};
pub use self::contracts::pending::{Outstanding, ShowOutstanding};
pub use self::contracts::reply::{GiveVerdict, Verdict, VerdictGiven};
pub use self::contracts::reviews::Review;
pub use self::contracts::{Contract, NewItem, RemoveItems, ShowContract, WriteItems, Written};
pub use self::intents::{Declare, Declared, Finish, Finished, Intent, IntentId, IntentState, Overlap, Start};
pub use self::landed::EndLanded;
pub use self::locks::on_edit::{Edited, RecentEdit, Renamed};
pub use self::locks::queue::{
    Blockers, Inspect, Inspection, LeaveQueue, Queue, QueueResult, TellWhenFree, Waiter,
};
pub use self::locks::record::{Ending, Handover, Lock};
pub use self::locks::{EndWorktrees, Granted, Release, TakeLock};
pub use self::messages::inbox::{Inbox, MarkRead, PeekInbox, TakeInbox, TakeUnanswered};
pub use self::messages::questions::{AnswerQuestion, AskObserver, Question, QuestionState, ShowQuestion};
pub use self::messages::to_lane::SayToLane;
pub use self::messages::{Channel, Follow, History, Message, MessageKind, Say, is_reserved_name};
pub use self::mutes::{Dismiss, Mute, Undismiss};
pub use self::published_lanes::{
    ChangeKind, FileKind, HunkSymbol, LaneHead, ListLanes, PublishLane, Published, PublishedDiff,
    PublishedFile, PublishedHunk, PublishedWork, ReadLanes, State, WithdrawLanes, withdraw_lanes_if,
};
pub use self::request::{Action, Answer, Ask, Outcome, Reply, Request, apply};
pub use self::storage::change_feed::{Changes, ChangesAfter, Cursor, cursor, has_passed, latest};
pub use self::storage::records::{MemoryRecords, Order, Pending, Records, Writes, commit};
pub use self::validate::check_count;
pub use self::views::{FileClaims, FileState, LedgerOverview, OpenContract, Overview};
