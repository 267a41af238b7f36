//! What a server's connection has read of the database: whole stretches, so that absence is known too.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::ops::{Bound, Range};

use crate::model::ledger::{MemoryRecords, Order, Records, Writes};
use crate::model::{Result, limits};

/// How many records are fetched at once.
const PAGE: usize = 128;

/// By space. After anyone's commit, its keeper must pass on the writes or start afresh.
#[derive(Default)]
pub struct RangeCaches(HashMap<String, RangeCache>);

#[derive(Default)]
pub struct RangeCache {
    /// For the keeper: which commit it is true of.
    pub version: i64,
    records: MemoryRecords,
    /// The end of each stretch in which every record is here, by its start. No two touch.
    complete: BTreeMap<String, String>,
    bytes: usize,
}

type Rows = Vec<(String, String)>;

/// [`Records::scan`] on the database itself.
type Fetch<'a> = &'a dyn Fn(&Range<String>, Order, usize) -> Result<Rows>;

impl RangeCaches {
    /// Call it between transactions.
    pub fn trim(&mut self) {
        let has_room = self.0.values().map(|it| it.bytes).sum::<usize>() <= limits::SERVER_CACHE_BYTES_MAX;
        // Anyone can name a space in a made-up token, so those that hold nothing are not remembered.
        self.0.retain(|_, range_cache| has_room && range_cache.bytes > 0);
    }

    pub fn of(&mut self, space: &str) -> &mut RangeCache {
        self.0.entry(space.to_owned()).or_default()
    }
}

struct Through<'a> {
    range_cache: RefCell<&'a mut RangeCache>,
    fetch: Fetch<'a>,
}

impl Records for Through<'_> {
    fn get(&self, key: &str) -> Result<Option<String>> {
        let mut range_cache = self.range_cache.borrow_mut();
        if let Some(value) = range_cache.records.get(key) {
            return Ok(Some(value.clone()));
        }
        if range_cache.stretch_at(key).is_some() {
            return Ok(None);
        }
        let alone = key.to_owned()..RangeCache::after(key);
        Ok(range_cache.scan(&alone, Order::Ascending, 1, self.fetch)?.pop().map(|(_, value)| value))
    }

    fn scan(&self, range: &Range<String>, order: Order, limit: usize) -> Result<Rows> {
        self.range_cache.borrow_mut().scan(range, order, limit, self.fetch)
    }
}

impl RangeCache {
    /// The database's records. It is asked only for what has not been read before.
    pub fn over<'a>(&'a mut self, fetch: Fetch<'a>) -> impl Records + 'a {
        Through { range_cache: RefCell::new(self), fetch }
    }

    fn scan(&mut self, range: &Range<String>, order: Order, limit: usize, fetch: Fetch) -> Result<Rows> {
        if self.stretch_at(&range.start).is_some_and(|(_, end)| range.start < range.end && range.end <= *end)
        {
            return self.records.scan(range, order, limit);
        }
        let (mut rows, mut rest) = (Vec::new(), range.clone());
        while !rest.is_empty() && rows.len() < limit {
            let Some(known) = self.known_part(&rest, order) else {
                let page = read_ahead(&rest, order);
                self.learn(fetch(&page, order, PAGE)?, page, order);
                continue;
            };
            rows.extend(self.records.scan(&known, order, limit - rows.len())?);
            match order {
                Order::Ascending => rest.start = known.end,
                Order::Descending => rest.end = known.start,
            }
        }
        Ok(rows)
    }

    /// Whether the database is known to have no such record.
    pub fn lacks(&self, key: &str) -> bool {
        !self.records.contains_key(key) && self.stretch_at(key).is_some()
    }

    pub fn commit(&mut self, writes: &Writes) {
        self.write(writes.iter().map(|(key, value)| (key.as_str(), value.as_deref())));
    }

    /// Takes in what the database holds. `None` deletes.
    pub fn write<'a>(&mut self, writes: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) {
        for (key, value) in writes {
            let size =
                |value: Option<&str>| value.map_or(0, |it| key.len() + it.len() + 2 * size_of::<String>());
            let old = match value {
                Some(value) => self.records.insert(key.to_owned(), value.to_owned()),
                None => self.records.remove(key),
            };
            self.bytes = self.bytes + size(value) - size(old.as_deref());
        }
    }

    /// The first key after `key`, since none holds a NUL.
    fn after(key: &str) -> String {
        format!("{key}\u{1}")
    }

    /// The start and the end of the complete stretch that holds `key`.
    fn stretch_at(&self, key: &str) -> Option<(&String, &String)> {
        let before = self.complete.range::<str, _>((Bound::Unbounded, Bound::Included(key))).next_back();
        before.filter(|(_, end)| key < end.as_str())
    }

    /// As much of `range` as is complete, from the end that `order` starts at.
    fn known_part(&self, range: &Range<String>, order: Order) -> Option<Range<String>> {
        let (start, end) = match order {
            Order::Ascending => self.stretch_at(&range.start),
            Order::Descending => {
                self.complete.range::<String, _>(..&range.end).next_back().filter(|it| *it.1 >= range.end)
            }
        }?;
        Some(start.max(&range.start).clone()..end.min(&range.end).clone())
    }

    fn learn(&mut self, rows: Rows, mut page: Range<String>, order: Order) {
        match (rows.get(PAGE - 1), order) {
            (Some((last, _)), Order::Ascending) => page.end = Self::after(last),
            (Some((last, _)), Order::Descending) => page.start.clone_from(last),
            (None, _) => {}
        }
        self.write(rows.iter().map(|(key, value)| (key.as_str(), Some(value.as_str()))));
        while let Some((start, end)) =
            self.complete.range::<String, _>(..=&page.end).next_back().filter(|it| *it.1 >= page.start)
        {
            let start = start.clone();
            page = page.start.min(start.clone())..page.end.max(end.clone());
            self.complete.remove(&start);
        }
        self.complete.insert(page.start, page.end);
    }
}

/// Reading upwards goes on to the end of the table, which is the key's first part.
fn read_ahead(range: &Range<String>, order: Order) -> Range<String> {
    let table = range.start.split_once('\t').filter(|_| order == Order::Ascending);
    let table_end = table.map(|(table, _)| format!("{table}\n")).unwrap_or_default();
    range.start.clone()..table_end.max(range.end.clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ledger::commit;

    #[test]
    fn an_excerpt_answers_as_the_database_would() {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let key =
                |random: &mut fastrand::Rng| format!("{}\t{}\t", random.char('a'..='c'), random.u16(..900));
            let mut database: MemoryRecords =
                (0..1_500).map(|_| (key(&mut random), "0".to_owned())).collect();
            let mut range_cache = RangeCache::default();
            for step in 0..200 {
                let write = (key(&mut random), random.bool().then(|| step.to_string()));
                commit(&mut database, [write.clone()]);
                range_cache.commit(&[write].into());

                let (a, b) = (key(&mut random), key(&mut random));
                let range = a.clone().min(b.clone())..a.max(b);
                let order = if random.bool() { Order::Ascending } else { Order::Descending };
                let limit = [1, 5, 200, usize::MAX][random.usize(..4)];
                let read = range_cache
                    .scan(&range, order, limit, &|page, order, size| database.scan(page, order, size));
                assert_eq!(read, database.scan(&range, order, limit), "seed {seed}, step {step}");
                let again =
                    range_cache.scan(&range, order, limit, &|_, _, _| panic!("seed {seed}: read twice"));
                assert_eq!(again, read, "seed {seed}, step {step}");
            }
        }
    }
}
