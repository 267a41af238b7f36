//! What each language's queries find. `=> KIND NAME LINES | SIGNATURE` follows the line that names it.

use elbow::model::{ErrorCode, limits};
use elbow::syntax::uses::Facts;
use elbow::syntax::{Document, Language};

use crate::{extents, parse, path};

#[track_caller]
pub fn check(file: &str, fixture: &str) {
    let (expected, code): (Vec<_>, Vec<_>) =
        fixture.lines().skip(1).partition(|line| line.starts_with("=> "));
    let code = code.join("\n") + "\n";
    let document = parse(file, &code);
    let outline = document.outline();
    let found = outline.definitions.iter().zip(extents(&document));
    let found: Vec<_> =
        found.map(|(it, extent)| format!("=> {} {extent} | {}", it.kind, it.signature)).collect();
    assert!(document.is_valid());
    assert_eq!(found, expected);

    let comment = match file.rsplit('.').next() {
        Some("py" | "rb" | "yaml" | "toml") => "#",
        Some("sql") => "--",
        _ => "//",
    };
    // TOML must be UTF-8.
    let word: &[u8] = if file.ends_with(".toml") { " café\n".as_bytes() } else { b" caf\xe9\n" };
    for saved in [
        code.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{code}").into_bytes(),
        code.trim_end().into(),
        code.replace("    ", if file.ends_with(".yaml") { " " } else { "\t" }).into_bytes(),
        [code.as_bytes(), b"\n", comment.as_bytes(), word].concat(),
    ] {
        let saved = parse(file, saved);
        assert!(saved.is_valid());
        assert_eq!(extents(&saved), extents(&document));
    }
}

#[test]
fn rust() {
    check(
        "a.rs",
        "
//! The file's own words.
/// A pool.
#[derive(Debug)]
pub struct Pool<T> {
=> struct Pool 2-6 | pub struct Pool<T>
    size: T,
=> field Pool::size 5-5 | size: T
}
impl<T> db::Pool<T> {
=> impl Pool 7-13 | impl<T> db::Pool<T>
    pub async fn acquire(
=> method Pool::acquire 8-12 | pub async fn acquire(&self) -> u8
        &self, // why
    ) -> u8 {
        fn local() {}
    }
}
impl<T> From<io::Error> for &Pool<T> { fn from() {} }
=> impl Pool::From<io::Error> 14-14 | impl<T> From<io::Error> for &Pool<T>
=> method Pool::From<io::Error>::from 14-14 | fn from()
mod inner {
=> module inner 15-20 | mod inner
    enum State { Idle(u8) }
=> enum inner::State 16-16 | enum State
=> variant inner::State::Idle 16-16 | Idle(u8)
    trait Store { type Key; }
=> trait inner::Store 17-17 | trait Store
=> type inner::Store::Key 17-17 | type Key
    const MAX: u8 = 1;
=> constant inner::MAX 18-18 | const MAX: u8
    macro_rules! twice { () => {} }
=> macro inner::twice 19-19 | macro_rules! twice
}",
    );
}

#[test]
fn python() {
    check(
        "a.py",
        "
LIMIT: int = 3
=> constant LIMIT 1-1 | LIMIT: int
class Pool(Base):
=> class Pool 2-10 | class Pool(Base)
    # How many.
    @property
    def size(self) -> int:
=> method Pool.size 3-7 | def size(self) -> int
        def local(): ...
        return 1
    @size.setter
    def size(self, value): ...
=> method Pool.size 8-9 | def size(self, value)
    idle = []
=> field Pool.idle 10-10 | idle
try:
    async def größe(): ...
=> function größe 12-12 | async def größe()
except ImportError:
    pass",
    );
}

#[test]
fn typescript_and_tsx() {
    for file in ["a.ts", "a.tsx"] {
        check(
            file,
            "
/** Sends it. */
export const post = async (to: string): Promise<void> => {
=> function post 1-4 | export const post = async (to: string): Promise<void>
    const local = () => {};
};
@Component()
export class View {
=> class View 5-10 | export class View
    @Input()
    size = 1;
=> field View.size 7-8 | size
    'quoted'() {} '/a/value'() {}
=> method View.\"quoted\" 9-9 | 'quoted'()
=> method View.\"/a/value\" 9-9 | '/a/value'()
}
namespace Db {
=> module Db 11-15 | namespace Db
    export function open(): void;
=> function Db.open 12-12 | export function open(): void
    interface Row { id?: number }
=> interface Db.Row 13-13 | interface Row
=> field Db.Row.id 13-13 | id?: number
    enum State { Idle }
=> enum Db.State 14-14 | enum State
=> variant Db.State.Idle 14-14 | Idle
}
export const { add, drop: remove } = slice.actions;
=> variable add 16-16 | export const { add, drop: remove }
=> variable remove 16-16 | export const { add, drop: remove }
const routes = { home() {} } as const;
=> variable routes 17-17 | const routes
=> method routes.home 17-17 | home()",
        );
    }
}

#[test]
fn javascript() {
    check(
        "a.jsx",
        "
export default function () { return <p />; }
=> function default 1-1 | export default function ()
class View { #draw = () => {}; }
=> class View 2-2 | class View
=> method View.#draw 2-2 | #draw = ()
View.prototype.show = function () {};
=> method View.show 3-3 | View.prototype.show = function ()
const api = { get() {}, size: 1 };
=> variable api 4-4 | const api
=> method api.get 4-4 | get()",
    );
}

#[test]
fn go() {
    check(
        "a.go",
        "
package db
// Pool lends.
type Pool[T any] struct {
=> struct Pool 2-5 | type Pool[T any] struct
    idle, busy int
=> field Pool.idle 4-4 | idle, busy int
=> field Pool.busy 4-4 | idle, busy int
}
const (
    Idle = iota
=> constant Idle 7-7 | Idle
)
func (p *Pool[T]) Acquire() error { return nil }
=> method Pool.Acquire 9-9 | func (p *Pool[T]) Acquire() error
type Store interface { Get() }
=> interface Store 10-10 | type Store interface
=> method Store.Get 10-10 | Get()",
    );
}

#[test]
fn ten_thousand_nested_brackets_do_no_harm() {
    let (open, close) = ("(".repeat(10_000), ")".repeat(10_000));
    for (file, before, after) in [
        ("a.rs", "fn first() {}\nconst A: u8 = ", ";\n"),
        ("a.py", "def first(): ...\nA = ", "\n"),
        ("a.ts", "function first() {}\nconst A = ", ";\n"),
        ("a.go", "func first() {}\nvar A = ", "\n"),
    ] {
        for text in [format!("{before}{open}1{close}{after}"), format!("{before}{open}{after}")] {
            assert_eq!(extents(&parse(file, &text)), ["first 1-1", "A 2-2"], "{file}");
            let facts = Facts::of(Language::of(&path(file)).unwrap(), text.as_bytes());
            assert_eq!(facts.is_valid(), text.contains(&close), "{file}");
        }
    }
}

#[test]
fn a_text_past_the_limits_is_refused_and_the_document_stays() {
    let mut document = parse("a.js", "function kept() {}\n");
    for text in ["a;".repeat(limits::PARSE_LINE_BYTES_MAX), "\n".repeat(limits::PARSE_BYTES_MAX + 1)] {
        let fresh = Document::parse(Language::of(&path("a.js")).unwrap(), text.as_bytes());
        assert_eq!(fresh.err().unwrap().code, ErrorCode::LimitExceeded);
        assert_eq!(document.update(text.as_bytes()).unwrap_err().code, ErrorCode::LimitExceeded);
        assert_eq!(extents(&document), ["kept 1-1"]);
    }
}
