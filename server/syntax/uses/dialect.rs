//! What a language means by its syntax, where a query cannot say it. Lists are words, parted by spaces.

use super::modules::{self, Modules};
use crate::syntax::Kind;

pub struct Dialect {
    /// The kind of a contract item's name, as in `py:app.User`. Files of one kind can use each other.
    pub kind: &'static str,
    pub(super) modules: &'static dyn Modules,
    /// Calling a type calls this method.
    pub(super) constructor: Option<&'static str>,
    /// Whether any parameter can be passed by its name.
    pub(super) keywords: bool,
    /// Whether a type may have a field and a method of one name.
    pub(super) fields_apart: bool,
    /// What a function returns if it does not say.
    pub(super) no_result: &'static str,
    /// Macros whose arguments are ordinary expressions.
    pub(super) plain_macros: &'static str,
    /// Names that still mean something when a definition or import of them is gone.
    pub(super) builtins: &'static str,
    /// Ways to complete a bare signature, which stands at the `…`, so that it parses.
    pub(super) completions: &'static [&'static str],
    /// The kinds of definition whose values never pass for a built-in type.
    pub(super) distinct: &'static [Kind],
    /// Built-in types, each with what else it accepts. Only these and named types are ever judged.
    pub(super) types: &'static [(&'static str, &'static str)],
}

pub(super) fn lists(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

pub static RUST: Dialect = Dialect {
    kind: "rust",
    modules: &modules::Crates,
    constructor: None,
    keywords: false,
    fields_apart: true,
    no_result: "()",
    plain_macros: "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne dbg eprint eprintln \
        format format_args panic print println unreachable vec write writeln",
    builtins: "AsRef Box Clone Default Err From FromIterator Future Into IntoIterator Iterator None Ok Option \
        Result Some String ToOwned ToString TryFrom TryInto Vec alloc clone cmp core default drop eq into \
        size_of std to_owned to_string",
    completions: &["…", "…;", "… {}", "fn …;", "struct Outer { … }", "enum Outer { … }"],
    distinct: &[Kind::Struct, Kind::Enum],
    types: &[
        ("i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize", "{int}"),
        ("f32 f64", "{float}"),
        ("bool", "{bool}"),
        ("char", "{char}"),
        ("str String Vec Option Result PathBuf Path Duration ()", ""),
    ],
};

pub static PYTHON: Dialect = Dialect {
    kind: "py",
    modules: &modules::Packages,
    constructor: Some("__init__"),
    keywords: true,
    fields_apart: false,
    no_result: "",
    plain_macros: "",
    builtins: "ConnectionError ExceptionGroup TimeoutError abs all anext any bytes callable compile dict \
        enumerate filter format hash id input int iter list map max min next object open pow print range repr \
        round set sorted str sum super type zip",
    completions: &["…", "…: pass", "def …: pass"],
    distinct: &[Kind::Class],
    types: &[
        ("int", "{int} {bool} bool"),
        ("float", "{int} {float} {bool} int bool"),
        ("bool", "{bool}"),
        ("str", "{string}"),
        ("None", "{none}"),
        ("bytes list dict set tuple", ""),
    ],
};

pub static ECMASCRIPT: Dialect = Dialect {
    kind: "ts",
    modules: &modules::Specifiers,
    constructor: Some("constructor"),
    keywords: false,
    fields_apart: false,
    no_result: "",
    plain_macros: "",
    builtins: "AbortController Blob Buffer Event FormData Headers JSX React Request Response TextDecoder \
        TextEncoder URL URLSearchParams afterAll afterEach beforeAll beforeEach console crypto describe expect \
        fetch it jest performance process setTimeout test toString valueOf vi",
    completions: &["…", "… {}", "… => {}", "function … {}", "class Outer { … }", "class Outer { … {} }"],
    distinct: &[Kind::Class],
    types: &[
        ("number", "{float}"),
        ("string", "{string}"),
        ("boolean", "{bool}"),
        ("null undefined void Promise", ""),
    ],
};

pub static GO: Dialect = Dialect {
    kind: "go",
    modules: &modules::Folders,
    constructor: None,
    keywords: false,
    fields_apart: false,
    no_result: "",
    plain_macros: "",
    builtins: "any clear max min",
    completions: &["…", "… {}", "func …", "type Outer struct { … }"],
    distinct: &[Kind::Struct],
    types: &[
        ("int int8 int16 int64 uint uint16 uint32 uint64 uintptr", "{int} {float}"),
        ("int32 rune", "{int} {float} int32 rune"),
        ("uint8 byte", "{int} {float} uint8 byte"),
        ("float32 float64", "{int} {float}"),
        ("string", "{string}"),
        ("bool", "{bool}"),
    ],
};
