//! A transaction takes two round trips, plus one for each page not yet read.

use std::ops::Range;

use futures_util::future::try_join3;
use tokio::task::yield_now;
use tokio_postgres::Statement;
use tokio_postgres::types::ToSql;

use super::connection::Connection;
use super::tables::{LOCKS, migrate, supported};
use super::url::Config;
use crate::backend::range_cache::{RangeCache, RangeCaches};
use crate::model::ledger::{Order, Records, Writes};
use crate::model::{Result, Time, limits};

/// Every statement is a look-up by primary key, whatever the statistics of a young table suggest.
const SETTINGS: &str = "
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
    SET plan_cache_mode = force_generic_plan;
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

/// A session that is more commits behind than this forgets what it has read.
const COMMITS_KEPT: i64 = 1_000;

pub struct Session {
    statements: Statements,
    connection: Connection,
    range_caches: RangeCaches,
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
                "WITH added AS (
                     INSERT INTO elbow_records SELECT $1, unnest($3::text[]), unnest($4::text[])
                 ), replaced AS (
                     INSERT INTO elbow_records SELECT $1, unnest($5::text[]), unnest($6::text[])
                     ON CONFLICT (space, key) DO UPDATE SET value = excluded.value
                 ), deleted AS (
                     DELETE FROM elbow_records WHERE space = $1 AND key = ANY ($7::text[])
                 ), noted AS (
                     INSERT INTO elbow_commits VALUES ($1, $2, $3 || $5 || $7)
                 ), forgotten AS (
                     DELETE FROM elbow_commits WHERE space = $1 AND version = $2::bigint - {COMMITS_KEPT}
                 ) SELECT pg_notify('elbow', '')"
            ))?,
        };
        Ok(Self { statements, connection, range_caches: RangeCaches::default() })
    }

    /// Starts a transaction, catches up with the other servers, and returns the database's time.
    pub fn begin(&mut self, space: &str, writes: bool) -> Result<Time> {
        self.range_caches.trim();
        let (client, known) = (&self.connection.client, self.range_caches.of(space));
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
            *known = RangeCache::default();
        }
        known.version = latest;
        known.write(news.get::<_, Vec<&str>>(3).into_iter().zip(news.get::<_, Vec<_>>(4)));
        Ok(Time(news.get(2)))
    }

    pub fn read<T>(&mut self, space: &str, with: impl FnOnce(&dyn Records) -> T) -> T {
        let Self { statements, connection, range_caches } = self;
        let fetch = |range: &Range<String>, order, size: usize| {
            let statement =
                if order == Order::Ascending { &statements.ascending } else { &statements.descending };
            let rows = connection.run(
                connection.client.query(statement, &[&space, &range.start, &range.end, &(size as i64)]),
            )?;
            Ok(rows.iter().map(|row| (row.get(0), row.get(1))).collect())
        };
        with(&range_caches.of(space).over(&fetch))
    }

    pub fn commit(&mut self, space: &str, writes: &Writes) -> Result<()> {
        let (client, known) = (&self.connection.client, self.range_caches.of(space));
        if writes.is_empty() {
            return self.connection.run(client.batch_execute("COMMIT"));
        }
        known.version += 1;
        let (version, Sorted { added, replaced, deleted }) = (known.version, Sorted::of(writes, known));
        let values: [&(dyn ToSql + Sync); 7] =
            [&space, &version, &added.0, &added.1, &replaced.0, &replaced.1, &deleted];
        // Done while the database works. If that fails, the session goes with all that it remembers.
        let remember = async {
            yield_now().await;
            known.commit(writes);
            Ok(())
        };
        let write = client.execute(&self.statements.write, &values);
        self.connection.run(try_join3(write, client.batch_execute("COMMIT"), remember)).map(drop)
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

/// Writes as columns of keys and values. A plain insert costs the database far less than a replacement.
#[derive(Default)]
struct Sorted<'a> {
    added: (Vec<&'a str>, Vec<&'a str>),
    replaced: (Vec<&'a str>, Vec<&'a str>),
    deleted: Vec<&'a str>,
}

impl<'a> Sorted<'a> {
    fn of(writes: &'a Writes, known: &RangeCache) -> Self {
        let mut sorted = Self::default();
        for (key, value) in writes {
            match value.as_deref() {
                Some(value) if known.lacks(key) => sorted.added.extend([(key.as_str(), value)]),
                Some(value) => sorted.replaced.extend([(key.as_str(), value)]),
                None => sorted.deleted.push(key),
            }
        }
        sorted
    }
}
