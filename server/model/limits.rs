//! Every limit, with its reason. `docs/limits.md` lists them for users.

use std::time::Duration;

const fn minutes(count: u64) -> Duration {
    Duration::from_secs(count * 60)
}

const fn days(count: u64) -> Duration {
    minutes(count * 24 * 60)
}

/// Larger files are logs or data: comparing them would cost more than a keystroke may.
pub const FILE_BYTES_MAX: usize = 16 << 20;
/// Larger files still get `will-conflict` and file locks, but no symbols.
pub const PARSE_BYTES_MAX: usize = 4 << 20;
/// A larger JSON, YAML, TOML or SQL file is a dump, in which nobody locks a key.
pub const PARSE_DATA_BYTES_MAX: usize = 512 << 10;
/// A larger data file has symbols only if it is valid, because the search for its broken lines is slow.
pub const MEND_DATA_BYTES_MAX: usize = 32 << 10;
/// A longer line marks a minified bundle, whose symbols nobody edits.
pub const PARSE_LINE_BYTES_MAX: usize = 64 << 10;
/// Stops a parse that error recovery has made pathological.
pub const PARSE_TIME_MAX: Duration = Duration::from_secs(5);
/// For each side of one conflict. A larger one is a rewrite, which no merge by tokens could settle.
pub const CONFLICT_BYTES_MAX: usize = 256 << 10;
/// For all three versions together. A finding does not say of a larger conflict that both changes can be kept.
pub const CONFLICT_BYTES_WHILE_TYPING: usize = 6 << 10;
/// Definitions nested deeper belong to their enclosing symbol.
pub const NESTING_MAX: usize = 32;
/// `PATH_MAX` on Linux.
pub const PATH_BYTES_MAX: usize = 4_096;
/// For a qualified name or a contract item's name.
pub const NAME_BYTES_MAX: usize = 1_024;
/// For `.elbow.toml`.
pub const SETTINGS_BYTES_MAX: u64 = 256 << 10;
/// The cache is trimmed to half of this, oldest first. A `status` of 5,000 branches must fit in that half.
pub const CACHE_BYTES_MAX: u64 = 512 << 20;
/// A check of a few files trusts what it last saw of other lanes' uses for this long.
pub const SUMMARIES_LAST: Duration = minutes(2);
/// A branch further than this from every trunk is a history of its own, and is not compared.
pub const LANE_COMMITS_MAX: usize = 10_000;
/// A branch that is older than `branch-days` still gives information up to this age.
pub const OLD_BRANCH_LASTS: Duration = days(90);
/// Git's `merge.renameLimit`: with more deleted or added files, a changed file is matched only by its name.
pub const RENAME_FILES_MAX: usize = 7_000;

/// Names stand in lenses and one-line messages.
pub const ACTOR_CHARS_MAX: usize = 64;
/// For a description, reason, summary, message or question.
pub const TEXT_CHARS_MAX: usize = 8_000;
/// Longer messages are sent, with a note that peers prefer short ones.
pub const MESSAGE_CHARS_SOFT: usize = 500;
/// How much of another actor's words a finding repeats.
pub const QUOTE_CHARS_MAX: usize = 120;
/// For a contract item's shape.
pub const SHAPE_CHARS_MAX: usize = 8_000;
/// Symbols, files, items or mentions in one request.
pub const REQUEST_ITEMS_MAX: usize = 1_000;
/// Messages, log entries or search hits in one answer; a cursor fetches the rest.
pub const PAGE_MAX: usize = 200;

/// A lock lasts this long after its holder last edited the file.
pub const LEASE: Duration = minutes(30);
/// A forgotten lock must end by itself.
pub const LEASE_MAX: Duration = days(1);
/// An actor not heard from for this long is offline.
pub const OFFLINE_AFTER: Duration = minutes(15);
/// An edit by another actor in the same worktree is worth a hint for this long.
pub const RECENT_EDIT_LASTS: Duration = minutes(10);
/// An unanswered question is repeated, then passed to a peer, then given up.
pub const QUESTION_REPEATS: Duration = minutes(5);
pub const QUESTION_ESCALATES: Duration = minutes(8);
pub const QUESTION_ENDS: Duration = minutes(13);
/// Log entries and messages are kept this long.
pub const RETENTION: Duration = days(90);
/// An intent whose owner stays away this long is abandoned.
pub const ABSENCE_MAX: Duration = days(14);
/// A clock that is set back further than this ends the leases that it finds in its future.
pub const CLOCK_SLACK: Duration = minutes(1);
/// An actor's presence is written again only after this long, and an edit's trace after `EDIT_STEP`.
pub const PRESENCE_STEP: Duration = Duration::from_secs(30);
pub const EDIT_STEP: Duration = Duration::from_secs(5);
/// A hook's word on who is about to call holds this long, since a host may first ask the user.
pub const CALLER_RECORD_LASTS: Duration = minutes(5);
/// A request that is retried within this time is applied once.
pub const RECEIPT_LASTS: Duration = minutes(10);
/// A lock follows its symbol through this many of its latest names.
pub const ALIASES_MAX: usize = 16;
/// A file's findings take their reasons from this many open intents that do not name it.
pub const REASONS_MAX: usize = 64;
/// Waits for locks in one space.
pub const WAITERS_MAX: usize = 256;
/// How many of the room's recent messages a new actor finds in its inbox.
pub const ROOM_BACKLOG: usize = 10;
/// A copy of the ledger that is more writes behind than this is sent whole.
pub const CHANGES_KEPT: u64 = 1_000;
/// How long a request waits for the ledger's file lock before it says that the ledger is busy.
pub const LEDGER_WAIT_MAX: Duration = Duration::from_secs(5);

/// An agent's hook answers after this, and leaves the rest to the background. `init` lets it run 3 seconds or more.
pub const HOOK_TIME_MAX: Duration = Duration::from_secs(2);
/// A shell command that takes longer to parse, or is nested deeper, counts as not understood.
pub const SHELL_PARSE_TIME_MAX: Duration = Duration::from_millis(500);
pub const SHELL_NESTING_MAX: usize = 200;
/// An agent's edits stop counting as its own after this, since a session that crashes never says that it ended.
pub const AUTHORSHIP_LASTS: Duration = days(1);
/// The same at the end of a session, where the strictest host allows 1.5 seconds.
pub const HOOK_END_TIME_MAX: Duration = Duration::from_millis(1_200);
/// A git hook gives up after this, and the commit goes ahead.
pub const GIT_HOOK_TIME_MAX: Duration = Duration::from_secs(2);
/// Room for the largest file before and after an edit. A longer payload lets the edit through.
pub const HOOK_PAYLOAD_BYTES_MAX: u64 = 64 << 20;
/// Findings, and messages, that one hook adds to an agent's context. The rest wait for the next.
pub const AGENT_LINES_MAX: usize = 12;
/// Fewer findings are added if they average more than this, because Copilot cuts an answer at 10 KB.
pub const AGENT_LINE_BYTES: usize = 350;
/// The messages that an agent gets at once, though the first always comes whole. Hosts cut long answers.
pub const AGENT_TEXT_BYTES_MAX: usize = 5_000;
/// Every known MCP host allows a call 60 seconds, and a wait is not all that a call does.
pub const MCP_WAIT_MAX: Duration = Duration::from_secs(50);
/// Between two such waits an agent keeps its place in the queue, or a lock that is handed to it, this long.
pub const MCP_PLACE_KEPT: Duration = minutes(5);
/// Room for a request with the most items, each with the longest shape.
pub const MCP_MESSAGE_BYTES_MAX: usize = 16 << 20;
/// One MCP answer. Hosts cut longer ones, or spill them into files.
pub const MCP_ANSWER_BYTES_MAX: usize = 40_000;
/// Room for the largest file with every character escaped.
pub const LSP_MESSAGE_BYTES_MAX: u64 = 64 << 20;

/// One run of a trial's setup or command is stopped after this, unless `--timeout` says otherwise.
pub const TRIAL_TIME: Duration = minutes(30);
/// A run that prints more is in a loop.
pub const TRIAL_OUTPUT_BYTES_MAX: u64 = 256 << 20;
/// After this many runs a trial looks for no further failing set.
pub const TRIAL_RUNS_MAX: usize = 100;
/// Failures, and passes, that checks can show. The oldest go first.
pub const TRIAL_RESULTS_MAX: usize = 100;
/// A run's result stands for its tree this long. Installed tools change, and the tree does not show that.
pub const TRIAL_RUN_LASTS: Duration = days(7);
/// A watch tries again once no lane has changed for this long.
pub const TRIAL_QUIET: Duration = Duration::from_secs(2);
/// A larger trial folder is emptied before the next trial.
pub const TRIAL_FOLDER_BYTES_MAX: u64 = 20 << 30;
/// A trial folder that has not been used for this long is removed by a trial of any other repository.
pub const TRIAL_FOLDER_LASTS: Duration = days(30);
/// Open pull requests that are compared, newest first.
pub const PULL_REQUESTS_MAX: usize = 1_000;
/// A forge keeps the refs of closed requests for ever, so without its list only the newest are fetched.
pub const UNLISTED_REQUESTS_MAX: usize = 100;
/// While the forge cannot be asked, its last list of open requests is trusted this long.
pub const REQUEST_LIST_LASTS: Duration = days(1);
/// How long `gh` or `glab` may take over that list.
pub const FORGE_TIME_MAX: Duration = minutes(1);
/// A fetch in the background is ended after this long, so that a dead connection does not block the next.
pub const BACKGROUND_FETCH_TIME_MAX: Duration = minutes(10);
/// The longest that failures stretch the wait between two such fetches.
pub const FETCH_BACKOFF_MAX: Duration = minutes(60);

/// For one published lane. Its files come first, and its summary goes only if it fits beside them.
pub const LANE_BYTES_MAX: usize = 2 << 20;
/// Changed files in one published lane. It says how many it leaves out.
pub const LANE_FILES_MAX: usize = 2_000;
/// For the names of the files that a published lane leaves out. Past it, it names their folders.
pub const LANE_OMITTED_BYTES_MAX: usize = 256 << 10;
/// How many of its landings a clone keeps published, for teammates who have not fetched them.
pub const LANDED_LANES_MAX: usize = 16;
/// How many pushed commits a lane names, for readers who have not fetched the latest.
pub const LANE_PUSHED_MAX: usize = 32;
/// Published lanes of one person; one more replaces the oldest.
pub const LANES_MAX: usize = 64;
/// A published lane outlasts a holiday weekend, and is confirmed this often while Elbow runs there.
pub const LANE_LASTS: Duration = days(7);
pub const LANE_RENEWS: Duration = days(1);
/// A difference between a client's clock and its server's is corrected once it moves by more than this.
pub const SKEW_STEP: Duration = Duration::from_secs(5);
/// How many hunks against another base one published hunk lends its symbols to.
pub const PUBLISHED_HUNK_SPREAD_MAX: usize = 16;

/// For one request to a team server. A published lane fits several times.
pub const TEAM_REQUEST_BYTES_MAX: usize = 4 << 20;
/// For the lanes in one answer, which the server holds in memory until it is read. A client asks in parts.
pub const READ_LANES_BYTES_MAX: usize = 2 * LANE_BYTES_MAX;
/// Requests of one token whose answers have not been sent yet. Further ones wait for their turn.
pub const OPEN_REQUESTS_MAX: usize = 16;
/// For one answer or event from a team server, which may hold the whole ledger.
pub const TEAM_REPLY_BYTES_MAX: u64 = 512 << 20;
/// How long a client keeps trying a team server that it has reached and then lost.
pub const TEAM_WAIT_MAX: Duration = Duration::from_secs(6);
/// Requests a second for one token, which all of a person's editors and agents share.
pub const TEAM_REQUEST_RATE: u32 = 500;
/// Unknown tokens a second from one address.
pub const BAD_TOKEN_RATE: u32 = 20;
/// Open streams of changes for one token: one for each editor, MCP server and waiting command.
pub const STREAMS_MAX: usize = 256;
/// A quiet stream shows this often that it is alive.
pub const STREAM_HEARTBEAT: Duration = Duration::from_secs(10);
/// A request's head, and then its body, must arrive within this time.
pub const SERVER_READ_MAX: Duration = Duration::from_secs(30);
/// A connection is closed once its client has read nothing of an answer for this long.
pub const SERVER_WRITE_MAX: Duration = Duration::from_secs(30);
/// Open connections of one server, if the system allows it that many files.
pub const SERVER_CONNECTIONS_MAX: usize = 65_536;
/// Requests that may wait for one connection to the database.
pub const SERVER_QUEUE_MAX: usize = 4_096;
/// What each of a server's connections to its database may remember of it.
pub const SERVER_CACHE_BYTES_MAX: usize = 128 << 20;
