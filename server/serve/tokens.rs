//! Tokens. Each is a record of its space, so that it is checked in the transaction that it allows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::backend::{Store, random_hex};
use crate::model::ledger::{
    Caller, MemoryRecords, Order, Records, Request, Who, Writes, apply, is_reserved_name, withdraw_lanes_if,
};
use crate::model::{Error, ErrorCode, OrError, Result, Time, limits, words};

/// What is stored of a token, under its hash.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    /// The start of the hash, to tell one person's tokens apart.
    pub id: String,
    pub name: String,
    pub space: String,
    pub created: Time,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Digest(blake3::Hash);

/// Changes with each revocation, which makes open streams show their tokens again.
const REVOKED: &str = "revoked\t";

/// The token itself is returned this once.
pub fn create(store: &dyn Store, name: &str, space: &str) -> Result<(String, Grant)> {
    check_name(name)?;
    check_space(space)?;
    let token = format!("elbow_{space}_{}", random_hex::<32>()?);
    let digest = Digest::of(&token);
    let grant = store.decide(space, true, |records, created| {
        // Actors' names ignore case, so `Ana` is whoever `ana` is.
        let namesake =
            grants(records)?.into_iter().find(|(_, it)| it.name.to_lowercase() == name.to_lowercase());
        let name = namesake.map_or(name.to_owned(), |(_, grant)| grant.name);
        let grant = Grant { id: digest.id(), name, space: space.to_owned(), created };
        let value = serde_json::to_string(&grant).or_error(ErrorCode::BadInput, "store a token")?;
        Ok((grant, Writes::from([(digest.key(), Some(value))])))
    })?;
    Ok((token, grant))
}

/// Those of one space, or of all.
pub fn list(store: &dyn Store, space: Option<&str>) -> Result<Vec<Grant>> {
    let mut all = Vec::new();
    for space in store.spaces()?.iter().filter(|it| space.is_none_or(|space| space == *it)) {
        let grants = store.decide(space, false, |records, _| Ok((grants(records)?, Writes::new())))?;
        all.extend(grants.into_iter().map(|(_, grant)| grant));
    }
    all.sort_by_key(|grant| (grant.space.clone(), grant.name.clone(), grant.created));
    Ok(all)
}

/// `which` is a person's name, for all their tokens, or one token or its id. The lanes that were published
/// with a revoked token are withdrawn.
pub fn revoke(store: &dyn Store, which: &str, space: Option<&str>) -> Result<Vec<Grant>> {
    let hash = Digest::of(which).0.to_hex();
    let is_meant = |grant: &Grant| {
        grant.id == which || grant.name.to_lowercase() == which.to_lowercase() || hash.starts_with(&grant.id)
    };
    let mut meant = list(store, space)?;
    meant.retain(is_meant);
    if meant.is_empty() {
        return Err(Error::new(ErrorCode::NotFound, "no token has that name or id")
            .hint("`elbow token list` shows them".to_owned()));
    }
    for of_space in meant.chunk_by(|a, b| a.space == b.space) {
        store.decide(&of_space[0].space, true, |records, now| {
            let is_revoked = |owner: &str, token: Option<&str>| {
                of_space.iter().any(|grant| grant.name == owner && token.is_none_or(|id| id == grant.id))
            };
            let mut writes = withdraw_lanes_if(records, now, is_revoked)?;
            let revoked = grants(records)?.into_iter().filter(|(_, grant)| is_meant(grant));
            writes.extend(revoked.map(|(key, _)| (key, None)));
            writes.insert(REVOKED.to_owned(), Some(format!("\"{}\"", random_hex::<8>()?)));
            Ok(((), writes))
        })?;
    }
    Ok(meant)
}

pub(super) fn space_of(token: &str) -> Option<&str> {
    Some(token.strip_prefix("elbow_")?.rsplit_once('_')?.0).filter(|space| check_space(space).is_ok())
}

pub(super) fn owner(records: &dyn Records, digest: Digest) -> Result<Option<String>> {
    records.get(&digest.key())?.map(|value| Ok(decode(&value)?.name)).transpose()
}

pub(super) fn last_revocation(records: &dyn Records) -> Result<Option<String>> {
    records.get(REVOKED)
}

pub(super) fn refusal() -> Error {
    Error::new(ErrorCode::Unauthorized, "the team server does not know this token; it may have been revoked")
        .hint("ask for a new one (`elbow token create`), and run `elbow join URL` with it".to_owned())
}

/// The name starts those of all its owner's actors, so the rules must be able to use it as it is.
fn check_name(name: &str) -> Result<()> {
    let caller = Caller { owner: Some(name.to_owned()), ..Caller::default() };
    let request = Request { id: None, caller, action: Who.into() };
    let problem = match apply(&MemoryRecords::new(), &request, Time::default())?.reply?.me {
        _ if is_reserved_name(name) => "Elbow's own notices bear that name".to_owned(),
        me if me != name => format!("use one short word, such as `{me}`"),
        _ => return Ok(()),
    };
    Err(Error::bad_input(format!("{} cannot name a person: {problem}", words::quoted(name))))
}

fn check_space(space: &str) -> Result<()> {
    let fits = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte);
    if (1..=limits::ACTOR_CHARS_MAX).contains(&space.len()) && space.bytes().all(fits) {
        return Ok(());
    }
    Err(Error::bad_input(format!(
        "{} cannot name a space: use 1 to {} ASCII letters, digits, `-`, `_`, `.` and `/`",
        words::quoted(space),
        limits::ACTOR_CHARS_MAX
    )))
}

fn grants(records: &dyn Records) -> Result<Vec<(String, Grant)>> {
    let all: Range<String> = "token\t".to_owned().."token\n".to_owned();
    let stored = records.scan(&all, Order::Ascending, usize::MAX)?;
    stored.into_iter().map(|(key, value)| Ok((key, decode(&value)?))).collect()
}

fn decode(value: &str) -> Result<Grant> {
    serde_json::from_str(value).or_error(ErrorCode::LedgerCorrupt, "read a token's record")
}

impl Digest {
    pub fn of(token: &str) -> Self {
        Self(blake3::hash(token.as_bytes()))
    }

    pub fn id(self) -> String {
        self.0.to_hex()[..8].to_owned()
    }

    pub fn key(self) -> String {
        format!("token\t{}\t", self.0.to_hex())
    }
}
