//! What a language means by its syntax, where a query cannot say it. A list is a string of words separated by spaces.

use super::modules::{self, Modules};
use crate::model::RepoPath;
use crate::syntax::Kind;

pub struct Dialect {
    /// The kind of a contract item's name, as in `py:app.User`. Files of one kind can use each other.
    pub kind: &'static str,
    pub(super) modules: &'static dyn Modules,
    /// Calling a type calls this method.
    pub(super) constructor: Option<&'static str>,
    /// Calling a module calls what it binds to this name, as with `module.exports` in CommonJS.
    pub(super) whole_export: Option<&'static str>,
    /// The prop that holds a JSX tag's content, such as `children`.
    pub(super) content_prop: Option<&'static str>,
    /// Whether any parameter can be passed by its name.
    pub(super) keywords: bool,
    /// Whether a type may have a field and a method of one name.
    pub(super) fields_apart: bool,
    /// Whether code inside a type can name its members without `self.` or `this.`.
    pub(super) types_are_scopes: bool,
    /// Whether several results are one tuple, which an alias may also stand for.
    pub(super) unpacks_tuples: bool,
    /// What a function returns if it does not say.
    pub(super) no_result: &'static str,
    /// Macros whose arguments are ordinary expressions.
    pub(super) plain_macros: &'static str,
    /// Macros that also take a pattern, which reads as an expression if it is only names.
    pub(super) pattern_macros: &'static str,
    /// Methods that give what a `@wrapper` type holds.
    pub(super) unwrappers: &'static str,
    /// Methods of a `@wrapper` type that give another wrapper of the same thing.
    pub(super) rewrappers: &'static str,
    /// Whether a value of one `distinct` type is never accepted as another.
    pub(super) is_nominal: bool,
    /// Whether a literal that gives fields by position must give them all.
    pub(super) positions_give_all: bool,
    /// Whether a glob import gives only the types that its own package declares.
    pub(super) globs_give_own_types: bool,
    /// Names that still mean something when a definition or import of them is gone.
    pub(super) builtins: &'static str,
    /// Members that a type may have without defining them.
    pub(super) given_members: &'static str,
    /// Ways to complete a bare signature, which stands at the `…`, so that it parses.
    pub(super) completions: &'static [&'static str],
    /// The keywords that may come before the parameters of a function bound to a name, as in `f = async (a)`.
    pub(super) function_words: &'static str,
    /// Endings of a file's name, as in `poll_linux.go`, that limit it to some builds.
    pub(super) platforms: &'static str,
    /// Whether it is an error for two modules that are re-exported with `export *` to export the same name.
    pub(super) has_unique_reexports: bool,
    /// The kinds of definition whose values are never accepted as a built-in type.
    pub(super) distinct: &'static [Kind],
    /// Built-in types, each with the other types that it accepts. Only these and the `distinct` kinds are checked.
    pub(super) types: &'static [(&'static str, &'static str)],
}

impl Dialect {
    /// Whether two files declare their top-level names in one scope.
    pub(in crate::syntax) fn may_share_names(&self, one: &RepoPath, other: &RepoPath) -> bool {
        self.modules.importer(one) != self.modules.module_of(one)
            && self.modules.module_of(one) == self.modules.module_of(other)
    }

    /// Whether any other file may share a scope with this one, directly or through a module that re-exports both.
    pub(in crate::syntax) fn may_share_names_at(&self, path: &RepoPath) -> bool {
        self.has_unique_reexports || self.may_share_names(path, path)
    }

    /// The platforms that a file's name limits it to.
    pub(in crate::syntax) fn platform_of(&self, path: &RepoPath) -> Vec<String> {
        let words = path.file_name().split(['_', '.']).skip(1);
        words.filter(|word| lists(self.platforms, word)).map(str::to_owned).collect()
    }
}

pub(super) fn lists(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

pub static RUST: Dialect = Dialect {
    kind: "rust",
    modules: &modules::RustModules,
    fields_apart: true,
    unpacks_tuples: true,
    no_result: "()",
    plain_macros: "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne dbg eprint eprintln \
        format format_args panic print println unreachable vec write writeln",
    pattern_macros: "matches",
    unwrappers: "expect unwrap",
    rewrappers: "as_deref as_mut as_ref cloned copied first into_iter iter iter_mut last next ok pop rev",
    is_nominal: true,
    builtins: "AsMut AsRef Box Clone Copy Default DoubleEndedIterator Drop Eq Err ExactSizeIterator Extend Fn \
        FnMut FnOnce From FromIterator Future Into IntoFuture IntoIterator Iterator None Ok Option Ord PartialEq \
        PartialOrd Result Send Sized Some String Sync ToOwned ToString TryFrom TryInto Unpin Vec align_of \
        align_of_val alloc char core drop f32 f64 i8 i16 i32 i64 i128 isize size_of size_of_val std str u8 u16 \
        u32 u64 u128 usize",
    given_members: "clone cmp default eq from into to_owned to_string try_from try_into",
    completions: &["…", "…;", "… {}", "fn …;", "struct Outer { … }", "enum Outer { … }"],
    distinct: &[Kind::Struct, Kind::Enum],
    types: &[
        ("i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize", "{int}"),
        ("f32 f64", "{float}"),
        ("bool", "{bool}"),
        ("char", "{char}"),
        ("str String Vec Option Result PathBuf Path Duration ()", ""),
    ],
    ..PLAIN
};

pub static PYTHON: Dialect = Dialect {
    kind: "py",
    modules: &modules::PythonModules,
    constructor: Some("__init__"),
    keywords: true,
    unpacks_tuples: true,
    builtins: "BaseExceptionGroup ConnectionError ExceptionGroup FileExistsError FileNotFoundError \
        ModuleNotFoundError NotImplementedError PermissionError TimeoutError Warning abs aiter all anext any \
        ascii bin bool breakpoint bytearray bytes callable chr compile complex dict dir divmod enumerate eval \
        exec exit filter float format frozenset getattr hasattr hash help hex id input int isinstance \
        issubclass iter len list map max min next object oct open ord pow print property range repr reversed \
        round set setattr slice sorted str sum super tuple type vars zip",
    given_members: "_asdict _missing_ _replace model_config model_copy model_dump model_dump_json \
        model_post_init model_validate",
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
    ..PLAIN
};

pub static ECMASCRIPT: Dialect = Dialect {
    kind: "ts",
    modules: &modules::EcmascriptModules,
    constructor: Some("constructor"),
    whole_export: Some("exports"),
    content_prop: Some("children"),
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
    has_unique_reexports: true,
    distinct: &[Kind::Class],
    types: &[
        ("number", "{float}"),
        ("string", "{string}"),
        ("boolean", "{bool}"),
        ("void", "undefined"),
        ("null undefined Promise", ""),
    ],
    ..PLAIN
};

pub static GO: Dialect = Dialect {
    kind: "go",
    modules: &modules::GoModules,
    is_nominal: true,
    positions_give_all: true,
    builtins: "any clear max min",
    completions: &["…", "… {}", "func …", "type Outer struct { … }"],
    function_words: "func",
    platforms: "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 \
        windows zos 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm",
    distinct: &[Kind::Struct],
    types: &[
        ("int int8 int16 int64 uint uint16 uint32 uint64 uintptr", "{int} {float}"),
        ("int32 rune", "{int} {float} int32 rune"),
        ("uint8 byte", "{int} {float} uint8 byte"),
        ("float32 float64", "{int} {float}"),
        ("string", "{string}"),
        ("bool", "{bool}"),
    ],
    ..PLAIN
};

pub static JAVA: Dialect = Dialect {
    kind: "java",
    modules: &modules::JavaModules,
    constructor: Some("new"),
    fields_apart: true,
    types_are_scopes: true,
    is_nominal: true,
    globs_give_own_types: true,
    builtins: "Boolean Character Class Double Enum Error Exception Float Integer Long Math Module Number Object \
        Package Process Record Runtime String System Thread Void",
    given_members: "clone compareTo equals getClass hashCode name ordinal toString valueOf values",
    distinct: &[Kind::Class, Kind::Enum],
    types: &[
        (
            "int short byte char Integer Short Byte Character",
            "{int} {char} int short byte char Integer Short Byte Character",
        ),
        ("long Long", "{int} {char} int short byte char long Integer Short Byte Character Long"),
        (
            "float double Float Double",
            "{int} {float} {char} int short byte char long float double Integer Long Float Double",
        ),
        ("boolean Boolean", "{bool} boolean Boolean"),
        ("String", "{string}"),
        ("void", ""),
    ],
    ..PLAIN
};

/// `distinct` is empty, since any C# type may define an implicit conversion to a built-in one.
pub static CSHARP: Dialect = Dialect {
    kind: "cs",
    modules: &modules::CsharpModules,
    constructor: Some("new"),
    keywords: true,
    types_are_scopes: true,
    builtins: "Action Array Attribute Console Convert Exception File Math Path Random Range Stream Task Timer Type",
    given_members: "Deconstruct Equals GetHashCode GetType ToString",
    types: &[
        ("int uint long ulong short ushort byte sbyte", "{int} {char} int uint short ushort byte sbyte char"),
        (
            "float double decimal",
            "{int} {float} {char} int uint long ulong short ushort byte sbyte char float",
        ),
        ("bool", "{bool}"),
        ("char", "{char}"),
        ("string", "{string}"),
        ("void", ""),
    ],
    ..PLAIN
};

/// For a language with no `uses.scm`. Its definitions are compared, and nothing is known of its uses.
pub static OUTLINE_ONLY: Dialect = PLAIN;

pub static DATA: Dialect = Dialect { kind: "data", ..PLAIN };

const PLAIN: Dialect = Dialect {
    kind: "outline",
    modules: &modules::FileModules,
    constructor: None,
    whole_export: None,
    content_prop: None,
    keywords: false,
    fields_apart: false,
    types_are_scopes: false,
    unpacks_tuples: false,
    no_result: "",
    plain_macros: "",
    pattern_macros: "",
    unwrappers: "",
    rewrappers: "",
    is_nominal: false,
    positions_give_all: false,
    globs_give_own_types: false,
    builtins: "",
    given_members: "",
    completions: &["…", "…;", "… {}", "…\nend", "class Outer { …; }", "class Outer { … {} }", "<?php … {}"],
    function_words: "",
    platforms: "",
    has_unique_reexports: false,
    distinct: &[],
    types: &[],
};
