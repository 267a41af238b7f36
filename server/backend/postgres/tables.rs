//! The tables, and how they are created and migrated.

use super::connection::Connection;
use crate::model::{Error, ErrorCode, Result};

/// Step N takes the tables from format N to N + 1. A step that has been released never changes.
/// A commit's keys are soon dropped, so they are not worth compressing.
const MIGRATIONS: [&str; 1] = [r#"
    CREATE TABLE elbow_records (
        space text COLLATE "C", key text COLLATE "C", value text NOT NULL, PRIMARY KEY (space, key)
    );
    CREATE TABLE elbow_commits (
        space text COLLATE "C", version bigint, keys text[] NOT NULL, PRIMARY KEY (space, version)
    ) WITH (toast_tuple_target = 8160);
    ALTER TABLE elbow_commits ALTER keys SET STORAGE EXTERNAL"#];

/// The first half of our advisory locks' keys.
pub const LOCKS: i32 = 0x454c_4257;

/// Under a lock, so that servers can start together.
pub fn migrate(connection: &Connection) -> Result<()> {
    let client = &connection.client;
    connection.run(client.batch_execute(&format!(
        "BEGIN; SELECT pg_advisory_xact_lock({LOCKS}::bigint);
         CREATE TABLE IF NOT EXISTS elbow_format (only_row boolean PRIMARY KEY CHECK (only_row), format int NOT NULL);
         INSERT INTO elbow_format VALUES (true, 0) ON CONFLICT DO NOTHING"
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
pub fn supported(format: i32) -> Result<()> {
    if format as usize <= MIGRATIONS.len() {
        return Ok(());
    }
    let message = format!(
        "the database has format {format}, from a newer Elbow; this server reads up to {}",
        MIGRATIONS.len()
    );
    Err(Error::new(ErrorCode::VersionMismatch, message).hint("upgrade the server".to_owned()))
}
