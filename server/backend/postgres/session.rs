//! The tables and the statements. A transaction takes two round trips, plus one for each page not yet read.

use std::ops::Range;

use futures_util::future::{try_join, try_join3};
use tokio_postgres::{Config, Statement};

use super::connection::Connection;
use crate::backend::excerpt::{Excerpt, Excerpts};
use crate::model::ledger::{Order, Records, Writes};
use crate::model::{Error, ErrorCode, Result, Time, limits};

/// Step N takes the tables from format N to N + 1. A step that has been released never changes.
const MIGRATIONS: [&str; 1] = [r#"
    CREATE TABLE elbow_records (
        space text COLLATE "C", key text COLLATE "C", value text NOT NULL, PRIMARY KEY (space, key)
    );
    CREATE TABLE elbow_commits (
        space text COLLATE "C", version bigint, keys text[] NOT NULL, PRIMARY KEY (space, version)
    )"#];

/// Every statement is a look-up by primary key, whatever the statistics of a young table suggest.
const SETTINGS: &str = "
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
    SET plan_cache_mode = force_generic_plan;
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

/// The first half of our advisory locks' keys.
const LOCKS: i32 = 0x454c_4257;

/// A session that is more commits behind than this forgets what it has read.
const COMMITS_KEPT: i64 = 1_000;

pub struct Session {
    statements: Statements,
    connection: Connection,
    excerpts: Excerpts,
}

struct Statements {
    lock: Statement,
    news: Statement,
    ascending: Statement,
    descending: Statement,
    write: Statement,
}

impl Session {
    pub fn open(config: &Config) -> Result<Self> {
        let connection = Connection::open(config)?;
        let client = &connection.client;
        // A server that hangs in mid-transaction must not hold up the others for long.
        let wait = limits::LEDGER_WAIT_MAX.as_millis();
        let timeouts = format!("SET lock_timeout = {wait}; SET idle_in_transaction_session_timeout = {wait}");
        connection.run(client.batch_execute(&format!("{SETTINGS}; {timeouts}")))?;
        migrate(&connection)?;
        let prepare = |sql: &str| connection.run(client.prepare(sql));
        let page = "SELECT key, value FROM elbow_records WHERE space = $1 AND key >= $2 AND key < $3";
        let statements = Statements {
            lock: prepare(&format!("SELECT pg_advisory_xact_lock({LOCKS}, hashtext($1)) WHERE $2"))?,
            news: prepare(&format!(
                "SELECT (SELECT format FROM elbow_format), latest,
                        (extract(epoch FROM clock_timestamp()) * 1000)::bigint, keys, values
                 FROM (SELECT coalesce(max(version), 0) AS latest FROM elbow_commits WHERE space = $1) head,
                 LATERAL (
                     SELECT coalesce(array_agg(k), '{{}}') AS keys, coalesce(array_agg(
                         (SELECT value FROM elbow_records WHERE space = $1 AND key = k)), '{{}}') AS values
                     FROM (SELECT DISTINCT unnest(keys) AS k FROM elbow_commits
                           WHERE space = $1 AND version > $2 AND latest - $2 < {COMMITS_KEPT}) changed
                 ) news"
            ))?,
            ascending: prepare(&format!("{page} ORDER BY key LIMIT $4"))?,
            descending: prepare(&format!("{page} ORDER BY key DESC LIMIT $4"))?,
            write: prepare(&format!(
                "WITH stored AS (
                     INSERT INTO elbow_records SELECT $1, * FROM unnest($3::text[], $4::text[])
                     ON CONFLICT (space, key) DO UPDATE SET value = excluded.value
                 ), deleted AS (
                     DELETE FROM elbow_records WHERE space = $1 AND key = ANY ($5::text[])
                 ), noted AS (
                     INSERT INTO elbow_commits VALUES ($1, $2, $3 || $5)
                 ), forgotten AS (
                     DELETE FROM elbow_commits WHERE space = $1 AND version = $2::bigint - {COMMITS_KEPT}
                 ) SELECT pg_notify('elbow', '')"
            ))?,
        };
        Ok(Self { statements, connection, excerpts: Excerpts::default() })
    }

    /// Starts a transaction, catches up with the other servers, and returns the database's time.
    pub fn begin(&mut self, space: &str, writes: bool) -> Result<Time> {
        self.excerpts.trim();
        let (client, known) = (&self.connection.client, self.excerpts.of(space));
        let since = if known.version > 0 { known.version } else { i64::MAX };
        let begin = if writes { "BEGIN" } else { "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" };
        // All three are sent at once, and run in this order.
        let ((), _, news) = self.connection.run(try_join3(
            client.batch_execute(begin),
            client.execute(&self.statements.lock, &[&space, &writes]),
            client.query_one(&self.statements.news, &[&space, &since]),
        ))?;
        supported(news.get(0))?;
        let latest: i64 = news.get(1);
        if !(0..COMMITS_KEPT).contains(&(latest - known.version)) {
            *known = Excerpt::default();
        }
        known.version = latest;
        known.write(news.get::<_, Vec<String>>(3).into_iter().zip(news.get::<_, Vec<_>>(4)));
        Ok(Time(news.get(2)))
    }

    pub fn read<T>(&mut self, space: &str, with: impl FnOnce(&dyn Records) -> T) -> T {
        let Self { statements, connection, excerpts } = self;
        let fetch = |range: &Range<String>, order, size: usize| {
            let statement =
                if order == Order::Ascending { &statements.ascending } else { &statements.descending };
            let rows = connection.run(
                connection.client.query(statement, &[&space, &range.start, &range.end, &(size as i64)]),
            )?;
            Ok(rows.iter().map(|row| (row.get(0), row.get(1))).collect())
        };
        with(&excerpts.of(space).over(&fetch))
    }

    pub fn commit(&mut self, space: &str, writes: Writes) -> Result<()> {
        let client = &self.connection.client;
        if writes.is_empty() {
            return self.connection.run(client.batch_execute("COMMIT"));
        }
        let known = self.excerpts.of(space);
        let (keys, values): (Vec<_>, Vec<_>) =
            writes.iter().filter_map(|(key, value)| Some((key, value.as_ref()?))).unzip();
        let deleted: Vec<_> =
            writes.iter().filter(|(_, value)| value.is_none()).map(|(key, _)| key).collect();
        known.version += 1;
        self.connection.run(try_join(
            client.execute(&self.statements.write, &[&space, &known.version, &keys, &values, &deleted]),
            client.batch_execute("COMMIT"),
        ))?;
        known.write(writes);
        Ok(())
    }

    pub fn spaces(&self) -> Result<Vec<String>> {
        let query = "SELECT DISTINCT space FROM elbow_commits ORDER BY space";
        Ok(self
            .connection
            .run(self.connection.client.query(query, &[]))?
            .iter()
            .map(|row| row.get(0))
            .collect())
    }
}

/// Under a lock, so that servers can start together.
fn migrate(connection: &Connection) -> Result<()> {
    let client = &connection.client;
    connection.run(client.batch_execute(&format!(
        "BEGIN; SELECT pg_advisory_xact_lock({LOCKS}::bigint);
         CREATE TABLE IF NOT EXISTS elbow_format AS SELECT 0 AS format"
    )))?;
    let query = "SELECT format, current_setting('server_encoding') FROM elbow_format";
    let row = connection.run(client.query_one(query, &[]))?;
    let (format, encoding): (i32, &str) = (row.get(0), row.get(1));
    if !["UTF8", "SQL_ASCII"].contains(&encoding) {
        let message = format!("the database's encoding is {encoding}, which cannot hold every name");
        return Err(Error::bad_input(message).hint("create one with `createdb --encoding UTF8`".to_owned()));
    }
    supported(format)?;
    for (step, sql) in MIGRATIONS.iter().enumerate().skip(format as usize) {
        connection
            .run(client.batch_execute(&format!("{sql}; UPDATE elbow_format SET format = {}", step + 1)))?;
    }
    connection.run(client.batch_execute("COMMIT"))
}

/// Checked in each transaction, since a newer server may migrate the tables under a running one.
fn supported(format: i32) -> Result<()> {
    if format as usize <= MIGRATIONS.len() {
        return Ok(());
    }
    let message = format!(
        "the database has format {format}, from a newer Elbow; this server reads up to {}",
        MIGRATIONS.len()
    );
    Err(Error::new(ErrorCode::VersionMismatch, message).hint("upgrade the server".to_owned()))
}
