//! Compares one lane's uses with what another lane did to the names through which they resolve.

use super::changes::{Change, DefinitionChange, Op, Resolution};
use super::compatibility::{self, Mismatch};
use super::dialect::Dialect;
use super::facts::{Site, hash};
use super::shape::{Shape, Usage};
use super::summary::{Part, Summary, Use};
use crate::model::RepoPath;
use crate::syntax::{Kind, Language};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StaleUse {
    /// What the definer did, with both signatures and the line in the definer's copy.
    pub change: Change,
    pub cause: Cause,
    /// Where the use is in the user's copy.
    pub path: RepoPath,
    pub site: Site,
    /// The later uses of the same symbol on that line.
    pub repeats: Vec<Site>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The name leads nowhere now. The change's op says why.
    Gone,
    Mismatch(Mismatch),
}

/// The uses that `user` added and that break once `definer` is merged, one for each line and symbol.
pub fn stale_uses(definer: &Summary, user: &Summary) -> Vec<StaleUse> {
    let mut stale = Vec::new();
    for (kind, using) in &user.parts {
        let dialect = Language::of_kind(kind).map(|language| language.dialect);
        let Some((dialect, defining)) = dialect.zip(definer.parts.get(kind)) else { continue };
        stale.extend(using.uses.iter().filter_map(|found| {
            let (changed, cause) = judge(dialect, defining, found)?;
            // The other lane changed a local or a type that this use relies on, so what it means once merged is
            // unknown.
            let is_ended = |assumption: &u64| {
                defining.ended_assumptions.values().any(|ended| ended.contains(assumption))
            };
            let is_retyped = |assumption: &u64| {
                is_ended(assumption)
                    || defining.definition_changes.iter().any(|(key, _)| hash(key) == *assumption)
            };
            let is_about_types =
                matches!(cause, Cause::Mismatch(Mismatch::ArgumentType(_) | Mismatch::ResultType));
            if found.assumptions.iter().any(is_ended)
                || (is_about_types && found.type_assumptions.iter().any(is_retyped))
            {
                return None;
            }
            Some(StaleUse {
                change: changed.change.clone(),
                cause,
                path: found.path.clone(),
                site: found.site.clone(),
                repeats: Vec::new(),
            })
        }));
        stale.extend(using.local_uses.iter().filter_map(|found| {
            let change = defining.lost_locals.iter().find(|lost| lost.id == found.id)?.change.clone();
            let (path, site) = (found.function.path.clone(), found.site.clone());
            Some(StaleUse {
                change,
                cause: Cause::Mismatch(Mismatch::LocalGone),
                path,
                site,
                repeats: Vec::new(),
            })
        }));
    }
    // One expression gets one finding. In `Pool::new`, a removed `Pool` is reported and not `new`. In `db::open`, a
    // moved `open` is reported and not the removed module `db`.
    stale.sort_by(|a, b| {
        (&a.path, a.site.line, a.site.columns.start).cmp(&(&b.path, b.site.line, b.site.columns.start))
    });
    stale.dedup_by(|next, kept| {
        let adjoins = next.path == kept.path
            && next.site.line == kept.site.line
            && next.site.columns.start <= kept.site.columns.end + 2;
        let same = adjoins && kept.cause == Cause::Gone;
        if same && kept.change.kind == Some(Kind::Module) {
            std::mem::swap(next, kept);
        }
        same
    });
    let mut firsts: Vec<StaleUse> = Vec::new();
    for found in stale {
        let on_its_line = |it: &&mut StaleUse| it.path == found.path && it.site.line == found.site.line;
        match firsts
            .iter_mut()
            .rev()
            .take_while(on_its_line)
            .find(|it| it.change.symbol == found.change.symbol)
        {
            Some(first) => first.repeats.push(found.site),
            None => firsts.push(found),
        }
    }
    firsts
}

fn judge<'a>(dialect: &Dialect, definer: &'a Part, found: &Use) -> Option<(&'a DefinitionChange, Cause)> {
    let passed: Vec<_> = found.resolved.keys.iter().filter_map(|key| definer.change_of(key)).collect();
    let last_key = found.resolved.keys.last()?;
    let first = passed.iter().find(|changed| changed.resolution != Resolution::Same);
    if let Some(&first) = first.filter(|changed| changed.resolution == Resolution::Nowhere && !found.implied)
    {
        // A removed type is reported where it is named, not at its members. Its values may now have the type that
        // replaced it.
        if found.is_builtin || (first.implied && first.change.kind.is_some()) {
            return None;
        }
        // If an import was removed along with its definition, the change to the definition is reported.
        let told = passed
            .iter()
            .rfind(|changed| changed.resolution == Resolution::Nowhere && changed.change.kind.is_some())
            .unwrap_or(&first);
        // If they moved the file that has my use, git moves my edit with it, and the name may well resolve there.
        let is_carried = definer.removed_paths.contains(&found.path);
        let is_definition = told.change.kind.is_some_and(|kind| kind != Kind::Module);
        let may_be_found = (told.change.op == Op::Move
            && (found.resolved.among_globs || is_carried || dialect.modules.is_guessed()))
            || (is_carried && !is_definition);
        if !may_be_found {
            return Some((told, Cause::Gone));
        }
    }
    // The definition is the last key, except for a member that another file adds to its type, which is the first.
    let member = found.resolved.keys.first().filter(|key| key.name.contains('.'));
    let (key, changed) =
        [last_key].into_iter().chain(member).find_map(|key| Some((key, definer.change_of(key)?)))?;
    // A new definition on the way hides the one that the use was written for.
    if first.is_some_and(|first| first.change.op == Op::Add && first.change.kind.is_some())
        || changed.new.is_empty()
    {
        return None;
    }
    let loses = |has: fn(&Shape) -> bool| changed.old.iter().all(has) && !changed.new.iter().any(has);
    // A definition that is no longer exported may still be exported under another name, such as `default`.
    let is_aliased = found
        .resolved
        .keys
        .iter()
        .any(|other| other != key && other.outer() == key.outer() && !other.name.is_empty());
    let is_hidden = ((loses(|shape| shape.exported) && !is_aliased) || loses(|shape| !shape.private))
        && !(found.implied && matches!(found.usage, Some(Usage::Props(_))))
        && changed.resolution == Resolution::Same
        && !dialect.modules.is_inside(&found.path, &key.module)
        && !dialect
            .modules
            .is_inside(&found.path, &dialect.modules.module_of(&changed.change.now.symbol.path));
    let mismatch = if is_hidden {
        Mismatch::Private
    } else {
        compatibility::broken(dialect, found.usage.as_ref()?, found.on_value, &changed.old, &changed.new)?
    };
    Some((changed, Cause::Mismatch(mismatch)))
}
