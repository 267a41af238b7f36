//! Whether a use fits a shape.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::dialect::{Dialect, lists};
use super::shape::{Call, NAMED, Parameter, Parameters, Receiver, Shape, Type, Usage};
use crate::model::words;

/// Why a use does not fit. It prints as a clause, such as "it does not pass `timeout`".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mismatch {
    Missing(String),
    TooMany { given: usize, most: usize },
    UnknownKeyword(String),
    GivenTwice(String),
    ArgumentType(String),
    ResultType,
    ResultCount { taken: u32, given: u32 },
    NoReceiver,
    NotAwaited,
    Awaited,
    Unimplemented(String),
    ParameterCount { has: usize, needs: usize },
    Private,
    Unmatched(String),
    LocalGone,
}

impl Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(name) => write!(f, "it does not give {}", parameter(name)),
            Self::TooMany { given, most } => {
                write!(f, "it gives {} where {most} fit", words::count(*given, "argument"))
            }
            Self::UnknownKeyword(name) => write!(f, "`{name}` is no longer accepted"),
            Self::GivenTwice(name) => write!(f, "it now gives `{name}` twice"),
            Self::ArgumentType(name) => write!(f, "{} has another type now", parameter(name)),
            Self::ResultType => f.write_str("the result has another type now"),
            Self::ResultCount { taken, given } => {
                write!(f, "it takes {} of {given}", words::count(*taken as usize, "result"))
            }
            Self::NoReceiver => f.write_str("it is no longer a method"),
            Self::NotAwaited => f.write_str("it is not awaited"),
            Self::Awaited => f.write_str("its result can no longer be awaited"),
            Self::Unimplemented(name) => write!(f, "it does not implement `{name}`"),
            Self::ParameterCount { has, needs } => {
                write!(f, "it has {} and needs {needs}", words::count(*has, "parameter"))
            }
            Self::Unmatched(name) => write!(f, "it has no arm for `{name}`"),
            Self::LocalGone => f.write_str("that local or parameter is gone"),
            Self::Private => f.write_str("it is private now"),
        }
    }
}

fn parameter(name: &str) -> String {
    if name.is_empty() { "an argument".to_owned() } else { format!("`{name}`") }
}

/// The reason, if the use fitted one of the `old` overloads and fits none of the `new`.
pub fn broken(
    dialect: &Dialect,
    usage: &Usage,
    on_value: bool,
    old: &[Shape],
    new: &[Shape],
) -> Option<Mismatch> {
    let judge = |shape: &Shape| mismatch(dialect, usage, on_value, shape);
    let before = old.iter().find(|shape| judge(shape).is_none())?;
    let unsure = match usage {
        Usage::Call(_) => {
            before.parameters.is_none() || new.iter().all(|shape| shape.decorators != before.decorators)
        }
        // Inheriting from a class is not implementing it, unless the class already had abstract members.
        Usage::Implement { exact, .. } => !exact && before.required.is_empty(),
        Usage::Match(_) | Usage::Props(_) | Usage::Override(_) => false,
    };
    let reasons: Option<Vec<_>> =
        new.iter().map(|shape| judge(shape).or_else(|| awaiting(dialect, usage, before, shape))).collect();
    // A decorator may have been filling in the parameter all along.
    let is_supplied = |reason: &Mismatch| {
        let mut known = before.parameters.iter().flat_map(|parameters| &parameters.list);
        before.decorators != 0
            && matches!(reason, Mismatch::Missing(name) if known.any(|it| it.name == *name))
    };
    reasons.filter(|_| !unsure)?.into_iter().next().filter(|reason| !is_supplied(reason))
}

/// The mismatch if a function became async, or stopped being so. A function that is not async may still return
/// something to await, so its result type must rule that out.
fn awaiting(dialect: &Dialect, usage: &Usage, old: &Shape, new: &Shape) -> Option<Mismatch> {
    let Usage::Call(call) = usage else { return None };
    let is_plain = |shape: &Shape| is_sure(dialect, &shape.result);
    match (call.awaited?, old.is_async, new.is_async) {
        (false, false, true) if old.result.0.is_empty() || is_plain(old) => Some(Mismatch::NotAwaited),
        (true, true, false) if is_plain(new) || new.result == old.result => Some(Mismatch::Awaited),
        _ => None,
    }
}

fn mismatch(dialect: &Dialect, usage: &Usage, on_value: bool, shape: &Shape) -> Option<Mismatch> {
    match usage {
        Usage::Call(call) => {
            arguments(dialect, call, on_value, shape.parameters.as_ref()?).or_else(|| match call.targets {
                // Where several results are one tuple, a single result type may be an alias of a tuple of any length.
                Some(taken) if taken != shape.results && (shape.results > 1 || !dialect.unpacks_tuples) => {
                    Some(Mismatch::ResultCount { taken, given: shape.results })
                }
                _ => rejects(dialect, &call.expects, &shape.result).then_some(Mismatch::ResultType),
            })
        }
        Usage::Implement { members, .. } => {
            shape.required.iter().find(|name| !members.contains(name)).cloned().map(Mismatch::Unimplemented)
        }
        Usage::Match(listed) => {
            shape.required.iter().find(|name| !listed.contains(name)).cloned().map(Mismatch::Unmatched)
        }
        Usage::Props(given) => {
            shape.required.iter().find(|name| !given.contains(name)).cloned().map(Mismatch::Missing)
        }
        Usage::Override(types) => {
            let list = &shape.parameters.as_ref()?.list;
            if types.len() != list.len() {
                return Some(Mismatch::ParameterCount { has: types.len(), needs: list.len() });
            }
            let differing =
                list.iter().zip(types).find(|(needed, has)| rejects(dialect, &needed.written, has));
            differing.map(|(parameter, _)| Mismatch::ArgumentType(parameter.name.clone()))
        }
    }
}

fn arguments(dialect: &Dialect, call: &Call, on_value: bool, takes: &Parameters) -> Option<Mismatch> {
    let positions = match (takes.receiver, on_value, &call.positions[..]) {
        (Receiver::None, true, _) => return Some(Mismatch::NoReceiver),
        (Receiver::Instance, false, []) if !call.spreads => {
            return Some(Mismatch::Missing("self".to_owned()));
        }
        (Receiver::Instance, false, [_, rest @ ..]) => rest,
        (.., all) => all,
    };
    let mut given: Vec<Option<&Type>> = vec![None; takes.list.len()];
    let slots: Vec<_> = (0..given.len()).filter(|&slot| takes.list[slot].by_position).collect();
    if positions.len() > slots.len() && !takes.any_positions {
        return Some(Mismatch::TooMany { given: positions.len(), most: slots.len() });
    }
    slots.iter().zip(positions).for_each(|(&slot, argument)| given[slot] = Some(argument));
    for (name, argument) in &call.keywords {
        match takes.list.iter().position(|parameter| parameter.by_keyword && parameter.name == *name) {
            Some(slot) if given[slot].replace(argument).is_some() => {
                return Some(Mismatch::GivenTwice(name.clone()));
            }
            None if !takes.any_keywords => return Some(Mismatch::UnknownKeyword(name.clone())),
            _ => {}
        }
    }
    let must_give_all = dialect.positions_give_all && !positions.is_empty();
    let pairs = || takes.list.iter().zip(&given);
    let missing =
        pairs().find(|(it, given)| given.is_none() && !call.spreads && (must_give_all || !it.optional));
    let rejected =
        || pairs().find(|(it, given)| given.is_some_and(|given| rejects(dialect, &it.written, given)));
    // A missing argument shifts the others, so their types say little.
    missing
        .map(|(parameter, _)| Mismatch::Missing(parameter.name.clone()))
        .or_else(|| rejected().map(|(parameter, _)| Mismatch::ArgumentType(parameter.name.clone())))
}

/// What else a built-in type accepts.
fn accepted(dialect: &Dialect, name: &str) -> Option<&'static str> {
    dialect.types.iter().find(|(names, _)| lists(names, name)).map(|&(_, others)| others)
}

/// Whether the type is known for sure: it is written out, and cannot be an alias of another.
fn is_sure(dialect: &Dialect, written: &Type) -> bool {
    let mut names = written.0.iter().map(|name| name.trim_start_matches('&'));
    !written.0.is_empty()
        && names.all(|name| name.is_empty() || name.starts_with('{') || accepted(dialect, name).is_some())
}

/// Whether it is certain that no value of the `given` type is of the `expected` one.
fn rejects(dialect: &Dialect, expected: &Type, given: &Type) -> bool {
    let accepts = |expected: &str, given: &str| {
        let (one, other) = (expected.split_once(NAMED), given.split_once(NAMED));
        if let Some(((one_sign, one), (other_sign, other))) = one.zip(other) {
            return one_sign == other_sign && (one == other || one.is_empty() || other.is_empty());
        }
        // One reference may dereference to another.
        expected == given
            || (expected.starts_with('&') && given.starts_with('&'))
            || accepted(dialect, expected).is_some_and(|others| lists(others, given))
    };
    is_sure(dialect, expected)
        && is_sure(dialect, given)
        && !expected.0.iter().any(|expected| given.0.iter().any(|given| accepts(expected, given)))
}

/// Whether every use of the `old` shape also fits the `new`.
pub fn extends(old: &Shape, new: &Shape) -> bool {
    let (Some(before), Some(after)) = (&old.parameters, &new.parameters) else { return false };
    let positional = |list: &'_ [Parameter], name: &str| {
        list.iter().filter(|parameter| parameter.by_position).position(|parameter| parameter.name == name)
    };
    let is_kept = |was: &Parameter| {
        after.list.iter().any(|now| {
            now.name == was.name
                && now.written == was.written
                && now.optional >= was.optional
                && now.by_keyword >= was.by_keyword
                && (!was.by_position
                    || positional(&before.list, &was.name) == positional(&after.list, &was.name))
        })
    };
    let is_harmless = |now: &Parameter| now.optional || before.list.iter().any(|was| was.name == now.name);
    before != after
        && before.list.iter().all(is_kept)
        && after.list.iter().all(is_harmless)
        && (before.receiver, &old.result, old.is_async) == (after.receiver, &new.result, new.is_async)
        && after.any_positions >= before.any_positions
        && after.any_keywords >= before.any_keywords
}
