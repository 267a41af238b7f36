//! Commands on intents and locks.

use super::Call;
use crate::engine::LedgerState;
use crate::model::ledger::{Declare, Intent, Lock, Release, TakeLock, TellWhenFree};
use crate::model::words::{count, quoted};
use crate::model::{Code, Error, Result, Symbol};

pub fn declare(call: &Call) -> Result<Option<String>> {
    let symbol = call.symbol()?;
    let standard = format!("Working on {}", symbol.short());
    let Some(description) = call.text(&format!("What will you do in {}?", symbol.short()), &standard) else {
        return Ok(None);
    };
    let mut request = Declare { description: description.unwrap_or(standard), ..Declare::default() };
    if symbol.is_file() {
        request.files.push(symbol.path);
    } else {
        request.symbols.push(symbol);
    }
    let declared = call.engine.declare(request)?;
    let mut others: Vec<_> =
        declared.conflicts.iter().map(|it| it.who.as_str()).filter(|who| !who.is_empty()).collect();
    others.sort_unstable();
    others.dedup();
    let overlaps =
        if others.is_empty() { String::new() } else { format!(" Also there: {}.", others.join(", ")) };
    let unchecked = declared.conflicts.iter().find(|it| it.code == Code::Unchecked);
    let unchecked = unchecked.map(|it| format!(" {}", it.message)).unwrap_or_default();
    Ok(Some(format!("Declared {}.{overlaps}{unchecked}", quoted(&declared.intent.description))))
}

pub fn finish(call: &Call) -> Result<Option<String>> {
    end_intent(call, false)
}

pub fn abandon(call: &Call) -> Result<Option<String>> {
    end_intent(call, true)
}

fn end_intent(call: &Call, abandon: bool) -> Result<Option<String>> {
    let (question, verb) =
        if abandon { ("Why do you abandon it?", "Abandoned") } else { ("What did you do?", "Finished") };
    let mut intent = call.target.intent;
    if intent.is_none() {
        let claims = call.engine.ledger_state(&[])?;
        let open = intents_at(&claims, call.symbol().ok().as_ref());
        // With none, the ledger says so.
        if !open.is_empty() {
            let chosen = call
                .editor
                .choose("Which intent?", open, |it| format!("{} {}", it.id, quoted(&it.description)))?;
            let Some(chosen) = chosen else { return Ok(None) };
            intent = Some(chosen.id);
        }
    }
    let Some(summary) = call.text(question, "Summary (optional)") else { return Ok(None) };
    let finished = call.engine.finish(intent, abandon, summary)?;
    let released = match finished.released.len() {
        0 => String::new(),
        locks => format!(" and released {}", count(locks, "lock")),
    };
    Ok(Some(format!("{verb} {}{released}.", quoted(&finished.intent.description))))
}

/// My intents that cover a symbol, or if none does, all of them. The newest comes first.
pub fn intents_at<'a>(claims: &'a LedgerState, symbol: Option<&Symbol>) -> Vec<&'a Intent> {
    let all = claims.files.my_intents.iter().rev();
    let covering: Vec<_> = all.clone().filter(|it| symbol.is_some_and(|symbol| it.covers(symbol))).collect();
    if covering.is_empty() { all.collect() } else { covering }
}

pub fn lock(call: &Call) -> Result<Option<String>> {
    let symbol = call.symbol()?;
    let place = symbol.short().to_owned();
    let Some(reason) = call.text(&format!("Why do you lock {place}?"), "Reason (optional)") else {
        return Ok(None);
    };
    // The name comes from the buffer, which may be a keystroke ahead of what the engine can read.
    let new = call.engine.resolve(&symbol, false).is_err();
    let locked =
        call.engine.lock(TakeLock { symbols: vec![symbol], reason, new, ..TakeLock::default() }, None)?;
    let earlier = locked.already_changed.first().map(|it| match it.code {
        Code::Unchecked => format!(" {}", it.message),
        _ => format!(" {} already has changes there, in {}.", it.who, it.lane),
    });
    Ok(Some(format!("Locked {place}.{}", earlier.unwrap_or_default())))
}

pub fn release(call: &Call) -> Result<Option<String>> {
    let mut symbol = call.symbol()?;
    if call.target.symbol.is_none() {
        let claims = call.engine.ledger_state(std::slice::from_ref(&symbol.path))?;
        let held: Vec<_> = claims.held_in(&symbol.path).cloned().collect();
        let around: Vec<_> = held.iter().filter(|lock| lock.contains(&symbol)).cloned().collect();
        if held.is_empty() {
            return Err(Error::bad_input(format!("you hold no lock in {}", symbol.path)));
        }
        let locks = if around.is_empty() { held } else { around };
        let Some(chosen) = call.editor.choose("Release which lock?", locks, |it| it.short().to_owned())?
        else {
            return Ok(None);
        };
        symbol = chosen;
    }
    let Some(summary) = call.text(&format!("What did you do in {}?", symbol.short()), "Summary (optional)")
    else {
        return Ok(None);
    };
    Ok(released(&call.engine.release(Release { symbols: vec![symbol], summary, ..Release::default() })?))
}

pub fn release_all(call: &Call) -> Result<Option<String>> {
    let Some(summary) = call.text("What did you do?", "Summary (optional)") else { return Ok(None) };
    let locks = call.engine.release(Release { all: true, summary, ..Release::default() })?;
    Ok(released(&locks).or(Some("You hold no lock.".to_owned())))
}

fn released(locks: &[Lock]) -> Option<String> {
    match locks {
        [] => None,
        [only] => Some(format!("Released {}.", only.symbol.short())),
        _ => Some(format!("Released {}.", count(locks.len(), "lock"))),
    }
}

pub fn notify(call: &Call) -> Result<Option<String>> {
    let symbol = call.symbol()?;
    let reply = call.engine.ask(TellWhenFree(symbol.clone()))?;
    Ok(Some(match reply.answer.locks.iter().find(|lock| lock.who != reply.me) {
        Some(lock) => format!("You will be told when {} releases {}.", lock.who, lock.symbol.short()),
        None => format!("{} is free.", symbol.short()),
    }))
}
