//! What a language means by its syntax, where a query cannot say it. Lists are words, parted by spaces.

use super::modules::{self, Modules};
use crate::syntax::Kind;

pub struct Dialect {
    /// The kind of a contract item's name, as in `py:app.User`. Files of one kind can use each other.
    pub kind: &'static str,
    pub(super) modules: &'static dyn Modules,
    /// Calling a type calls this method.
    pub(super) constructor: Option<&'static str>,
    /// Calling a module calls what it binds to this name.
    pub(super) whole_export: Option<&'static str>,
    /// The prop that a tag gives by what stands inside it.
    pub(super) content_prop: Option<&'static str>,
    /// Whether any parameter can be passed by its name.
    pub(super) keywords: bool,
    /// Whether a type may have a field and a method of one name.
    pub(super) fields_apart: bool,
    /// What a function returns if it does not say.
    pub(super) no_result: &'static str,
    /// Macros whose arguments are ordinary expressions.
    pub(super) plain_macros: &'static str,
    /// Macros that also take a pattern, which reads as an expression if it is only names.
    pub(super) pattern_macros: &'static str,
    /// Methods that give what a `@wrapper` type holds.
    pub(super) unwrappers: &'static str,
    /// Names that still mean something when a definition or import of them is gone.
    pub(super) builtins: &'static str,
    /// Members that a type may have without defining them.
    pub(super) given_members: &'static str,
    /// Ways to complete a bare signature, which stands at the `…`, so that it parses.
    pub(super) completions: &'static [&'static str],
    /// What may stand before the parameters of a function that is bound to a name.
    pub(super) function_words: &'static str,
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
    modules: &modules::RustModules,
    constructor: None,
    whole_export: None,
    content_prop: None,
    keywords: false,
    fields_apart: true,
    no_result: "()",
    plain_macros: "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne dbg eprint eprintln \
        format format_args panic print println unreachable vec write writeln",
    pattern_macros: "matches",
    unwrappers: "expect unwrap",
    builtins: "AsMut AsRef Box Clone Copy Default DoubleEndedIterator Drop Eq Err ExactSizeIterator Extend Fn \
        FnMut FnOnce From FromIterator Future Into IntoFuture IntoIterator Iterator None Ok Option Ord PartialEq \
        PartialOrd Result Send Sized Some String Sync ToOwned ToString TryFrom TryInto Unpin Vec align_of \
        align_of_val alloc char core drop f32 f64 i8 i16 i32 i64 i128 isize size_of size_of_val std str u8 u16 \
        u32 u64 u128 usize",
    given_members: "clone cmp default eq from into to_owned to_string try_from try_into",
    completions: &["…", "…;", "… {}", "fn …;", "struct Outer { … }", "enum Outer { … }"],
    function_words: "",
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
    modules: &modules::PythonModules,
    constructor: Some("__init__"),
    whole_export: None,
    content_prop: None,
    keywords: true,
    fields_apart: false,
    no_result: "",
    plain_macros: "",
    pattern_macros: "",
    unwrappers: "",
    builtins: "BaseExceptionGroup ConnectionError ExceptionGroup FileExistsError FileNotFoundError \
        ModuleNotFoundError NotImplementedError PermissionError TimeoutError Warning abs aiter all anext any \
        ascii bin bool breakpoint bytearray bytes callable chr compile complex dict dir divmod enumerate eval \
        exec exit filter float format frozenset getattr hasattr hash help hex id input int isinstance \
        issubclass iter len list map max min next object oct open ord pow print property range repr reversed \
        round set setattr slice sorted str sum super tuple type vars zip",
    given_members: "_asdict _missing_ _replace model_config model_copy model_dump model_dump_json \
        model_post_init model_validate",
    completions: &["…", "…: pass", "def …: pass"],
    function_words: "",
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
    modules: &modules::EcmascriptModules,
    constructor: Some("constructor"),
    whole_export: Some("exports"),
    content_prop: Some("children"),
    keywords: false,
    fields_apart: false,
    no_result: "",
    plain_macros: "",
    pattern_macros: "",
    unwrappers: "",
    builtins: "AbortController AbortSignal AggregateError Animation Array Audio Awaited BigInt Blob Body Boolean \
        BroadcastChannel Buffer CSS Cache ChangeEvent ClipboardEvent Comment Crypto CustomEvent DOMException \
        DOMParser Date Document DragEvent Element Error Event EventSource EventTarget File FileReader \
        FocusEvent FormData Function Headers History Image InputEvent Intl Iterator JSON JSX KeyboardEvent \
        Location Lock Map Math MessageChannel MessageEvent MouseEvent Navigator Node Notification Number Object \
        Omit Option Partial Pick Plugin PointerEvent Promise Proxy Range React ReadableStream Readonly Record \
        Reflect Report Request RequestInit Required ResizeObserver Response Screen Selection Set Storage String \
        Symbol Text TextDecoder TextEncoder Touch TouchEvent TransformStream URL URLSearchParams WeakMap \
        WebSocket WheelEvent Window Worker WritableStream __dirname __filename afterAll afterEach alert atob \
        beforeAll beforeEach btoa clearInterval clearTimeout close confirm console crypto describe document \
        escape event expect fetch global history isFinite isNaN it jest localStorage location name navigator \
        open origin parseFloat parseInt performance print process prompt queueMicrotask \
        requestAnimationFrame require screen self setImmediate setInterval setTimeout status structuredClone \
        test vi window",
    given_members: "hasOwnProperty toString valueOf",
    completions: &["…", "… {}", "… => {}", "function … {}", "class Outer { … }", "class Outer { … {} }"],
    function_words: "async function",
    distinct: &[Kind::Class],
    types: &[
        ("number", "{float}"),
        ("string", "{string}"),
        ("boolean", "{bool}"),
        ("void", "undefined"),
        ("null undefined Promise", ""),
    ],
};

pub static GO: Dialect = Dialect {
    kind: "go",
    modules: &modules::GoModules,
    constructor: None,
    whole_export: None,
    content_prop: None,
    keywords: false,
    fields_apart: false,
    no_result: "",
    plain_macros: "",
    pattern_macros: "",
    unwrappers: "",
    builtins: "any clear max min",
    given_members: "",
    completions: &["…", "… {}", "func …", "type Outer struct { … }"],
    function_words: "func",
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
