//! Lets gix's diff read objects that git does not have: those of merged bases, and files that are not staged.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use gix::ObjectId;
use gix::objs::{Data, Find, FindHeader, Header, Kind};

use super::Id;
use crate::model::{Error, ErrorCode, OrError, Result};

pub(crate) struct Finder<F> {
    kind: Kind,
    read: F,
    /// gix asks for a blob's size before its bytes.
    read_for_size: RefCell<HashMap<ObjectId, Vec<u8>>>,
    failure: Cell<Option<Error>>,
}

impl<F: Fn(Id) -> Result<Vec<u8>>> Finder<F> {
    pub fn new(kind: Kind, read: F) -> Self {
        Self { kind, read, read_for_size: RefCell::default(), failure: Cell::default() }
    }

    /// Gives our own error in place of gix's, since it says how to fetch a missing object.
    pub fn outcome<T>(self, result: Result<T, impl std::error::Error>, what: &str) -> Result<T> {
        self.failure.take().map_or(result.or_error(ErrorCode::Git, what), Err)
    }

    fn bytes(&self, id: &gix::oid) -> Option<Vec<u8>> {
        let known = self.read_for_size.borrow_mut().remove(id);
        known.or_else(|| (self.read)(id.to_owned().into()).map_err(|it| self.failure.set(Some(it))).ok())
    }
}

impl<F: Fn(Id) -> Result<Vec<u8>>> Find for Finder<F> {
    fn try_find<'a>(&self, id: &gix::oid, buffer: &'a mut Vec<u8>) -> gix::error::Result<Option<Data<'a>>> {
        Ok(self.bytes(id).map(|bytes| {
            *buffer = bytes;
            Data { kind: self.kind, object_hash: id.kind(), data: buffer }
        }))
    }
}

impl<F: Fn(Id) -> Result<Vec<u8>>> FindHeader for Finder<F> {
    fn try_header(&self, id: &gix::oid) -> gix::error::Result<Option<Header>> {
        Ok(self.bytes(id).map(|bytes| {
            let size = bytes.len() as u64;
            self.read_for_size.borrow_mut().insert(id.to_owned(), bytes);
            Header { kind: self.kind, size }
        }))
    }
}
