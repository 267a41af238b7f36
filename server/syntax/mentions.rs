//! Judges whether a line of any file mentions a name that a lane removed, renamed or changed.

use super::text::is_word;
use super::uses::{Change, Op};
use super::{Kind, Language};
use crate::model::{RepoPath, Symbol};

/// Words so common that a name made only of them, such as `get_value`, may belong to any library.
const COMMON: &str = "add all append args as at build by call check class clear close config context copy count \
    create data default delete dict done empty end error event file find first for from get has hash id index \
    info init input instance int is item items json key keys last len length line list load make map max message \
    min name new next node not object of on open options or out output parse path read remove request response \
    result run save set size start state str string test text time to type up update url valid value values with \
    write";

/// Whether a name is so particular that another file's use of the word likely means it. It must have two
/// words, not all of them common.
pub fn is_distinctive(name: &str) -> bool {
    let words = words(name);
    let is_common = |word: &&str| COMMON.split_ascii_whitespace().any(|it| it.eq_ignore_ascii_case(word));
    name.len() >= 6
        && words.len() >= 2
        && !words.iter().all(is_common)
        && !name.ends_with("__")
        && name.bytes().all(is_word)
}

/// The distinctive words of a line, each with its offset.
pub fn distinctive_words(line: &[u8]) -> impl Iterator<Item = (usize, &str)> {
    let words = line.split(|&byte| !is_word(byte)).filter_map(|word| str::from_utf8(word).ok());
    words.filter(|word| is_distinctive(word)).map(|word| (word.as_ptr().addr() - line.as_ptr().addr(), word))
}

/// The last part of the name that a change concerns.
pub fn own_name(change: &Change) -> &str {
    Symbol::parts(&change.symbol.name).pop().unwrap_or_default()
}

/// Whether the word at `at` in a line of `path` is likely a use that the change breaks.
pub fn may_break(change: &Change, path: &RepoPath, line: &[u8], at: usize) -> bool {
    let (before, after) = (&line[..at], &line[at + own_name(change).len()..]);
    let is_member = Symbol::parts(&change.symbol.name).len() > 1;
    let signatures = change.old_signature.as_deref().zip(change.new_signature.as_deref());
    may_be_unresolved(path, before, is_member)
        && match (change.op, signatures) {
            (Op::Remove | Op::Rename, _) => true,
            (Op::Change, Some((old, new))) if matches!(change.kind, Some(Kind::Function | Kind::Method)) => {
                let [old, new] = [old, new].map(|signature| parameter_counts(signature, own_name(change)));
                after.starts_with(b"(") && (new.0 > old.0 || new.1 < old.0)
            }
            _ => false,
        }
}

/// Whether a name that follows `before` on its line may be a use that is not resolved. In a language whose uses are
/// followed, there are only two kinds: a member of a value whose type is unknown, and a name in a string.
pub fn may_be_unresolved(path: &RepoPath, before: &[u8], may_be_member: bool) -> bool {
    let is_in_quotes = b"\"'".iter().any(|&quote| memchr::memchr_iter(quote, before).count() % 2 == 1);
    !Language::has_uses(path) || is_in_quotes || (may_be_member && before.ends_with(b"."))
}

/// How many parameters a signature requires, and how many it has.
fn parameter_counts(signature: &str, name: &str) -> (usize, usize) {
    let list = signature.split_once(name).and_then(|(_, rest)| rest.split_once('(')).map_or("", |it| it.1);
    let (mut depth, mut outermost) = (0, String::new());
    for character in list.replace("->", "").replace("=>", "").chars() {
        depth += i32::from("([{<".contains(character)) - i32::from(")]}>".contains(character));
        match depth {
            ..0 => break,
            0 => outermost.push(character),
            _ => {}
        }
    }
    let all = outermost.split(',').map(str::trim).filter(|it| !["", "void", "/", "*"].contains(it));
    let is_optional =
        |it: &&str| it.contains('=') || it.contains("?:") || it.contains("...") || it.starts_with('*');
    (all.clone().filter(|it| !is_optional(it)).count(), all.count())
}

/// `ERR` and `FULL` in `ERR_FULL`, or `Err` and `Full` in `ErrFull`.
pub(super) fn words(name: &str) -> Vec<&str> {
    let pieces = name.as_bytes().split(|&byte| byte == b'_');
    let words = pieces.flat_map(|it| it.chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase())));
    words.filter_map(|word| str::from_utf8(word).ok()).collect()
}
