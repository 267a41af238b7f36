//! The shape of a definition, which is what its uses must fit, and the ways in which a use can use it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    /// `None` for what cannot be called, or where we cannot tell how.
    pub parameters: Option<Parameters>,
    pub result: Type,
    /// How many values a call yields, or how long the tuple is that it yields.
    pub results: u32,
    pub is_async: bool,
    /// Hashed, or 0 for none. A decorator can change how a function is called.
    pub decorators: u64,
    /// The members that an implementation must have, the variants that a match must list, or the props that a function lists for itself.
    pub required: Vec<String>,
    pub exported: bool,
    /// Whether a member is explicitly marked private, in a language where members need no export.
    pub private: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameters {
    /// Without the receiver.
    pub list: Vec<Parameter>,
    pub receiver: Receiver,
    pub any_positions: bool,
    pub any_keywords: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Receiver {
    /// It is not called on a value.
    #[default]
    None,
    /// A call through the type passes the value first.
    Instance,
    /// It is called the same way on a value and on the type.
    Either,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub written: Type,
    pub optional: bool,
    pub by_position: bool,
    pub by_keyword: bool,
}

/// The outermost names of a written type, one for each side of a union, and none if it is unknown.
/// A reference starts with `&`. Literals and types that the project defines have names in braces.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Type(pub Vec<String>);

/// A struct, an enum or a class that inherits from nothing: certainly none of the built-in types. Where no other such
/// type can stand for it, its name follows, as in `{named}Pool`.
pub const NAMED: &str = "{named}";

impl Type {
    /// A type such as Go's `map[string][]db.Row`, which accepts only itself. Packages are left out, since each file has
    /// its own names for them. So are an array's length, which is a literal, and all of a function's or struct's type.
    pub fn composite(code: &str) -> Self {
        let mut spelling = String::new();
        for part in code.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_') {
            let word = part.trim_end_matches(|it: char| !it.is_alphanumeric() && it != '_');
            let is_length = spelling.ends_with('[') && !spelling.ends_with("map[") && part != "]";
            match word {
                // A team gets this spelling, so a type with a comment or a computed length is left unknown.
                _ if part.ends_with('/') || (is_length && !part.ends_with(']')) => return Self::default(),
                _ if is_length => spelling += "_]",
                _ if part.ends_with('.') => continue,
                "func" | "struct" | "interface" | "any" => break,
                "byte" => spelling += &part.replace(word, "uint8"),
                "rune" => spelling += &part.replace(word, "int32"),
                _ => spelling += part.trim(),
            }
        }
        // A channel also fits one that only sends or receives.
        Self(vec![format!("{{{}}}", spelling.replace("<-", ""))])
    }

    pub fn written(code: &str) -> Self {
        let mut depth = 0_u32;
        let parts_union = |character| {
            match character {
                '<' | '[' | '(' | '{' => depth += 1,
                '>' | ']' | ')' | '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0 && character == '|'
        };
        let sides = code.trim_start_matches([':', '|', ' ']).split(parts_union);
        Self(sides.map(head).collect::<Option<_>>().unwrap_or_default())
    }
}

/// `&Vec` for `&'a mut Vec<u8>`.
fn head(code: &str) -> Option<String> {
    let code = code.trim();
    let (sign, mut code) = code.strip_prefix(['&', '*']).map_or(("", code), |rest| ("&", rest));
    while let Some((word, rest)) = code.split_once(' ')
        && !sign.is_empty()
        && (word == "mut" || word.starts_with('\''))
    {
        code = rest;
    }
    let name = code.split(['<', '[']).next().filter(|name| !name.is_empty() && !code.ends_with("[]"))?;
    let is_name = name.chars().all(|character| character.is_alphanumeric() || "_.:".contains(character));
    let is_number = name.starts_with(|first: char| first.is_ascii_digit());
    ((is_name && !is_number) || code == "()").then(|| format!("{sign}{name}"))
}

/// How a reference uses what it names.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Usage {
    Call(Call),
    /// A type implements it, with these members.
    Implement {
        members: Vec<String>,
        exact: bool,
    },
    /// A match lists these of its variants, and has no arm for the rest.
    Match(Vec<String>),
    /// A tag or an object literal gives it these members.
    Props(Vec<String>),
    /// A method implements it, with parameters of these types after the receiver.
    Override(Vec<Type>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    pub positions: Vec<Type>,
    pub keywords: Vec<(String, Type)>,
    /// It has a spread such as `*args`, so it may pass more arguments than are listed.
    pub spreads: bool,
    pub expects: Type,
    /// How many variables take its results.
    pub targets: Option<u32>,
    /// `None` if its result is handed on, and may be awaited elsewhere.
    pub awaited: Option<bool>,
}

impl Call {
    pub fn types(&mut self) -> impl Iterator<Item = &mut Type> {
        let keywords = self.keywords.iter_mut().map(|(_, given)| given);
        self.positions.iter_mut().chain(keywords).chain([&mut self.expects])
    }
}

impl Shape {
    pub fn types(&mut self) -> impl Iterator<Item = &mut Type> {
        let parameters = self.parameters.iter_mut().flat_map(|parameters| &mut parameters.list);
        parameters.map(|parameter| &mut parameter.written).chain([&mut self.result])
    }
}
