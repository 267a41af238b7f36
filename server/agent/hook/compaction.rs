//! Notices that a host has compacted or cleared its conversation, after which findings are news again.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use regex::bytes::Regex;

use super::Payload;
use crate::agent::memory::Memory;
use crate::engine::Engine;

/// The model's latest answer is looked for this far from the end of a transcript.
const TAIL_BYTES: u64 = 1 << 20;

/// Gemini CLI announces an automatic compaction before every request, whether or not one follows. So there,
/// only a prompt that is much smaller than the one before shows that it has compacted.
pub fn forget_if_compacted(home: &Engine, payload: &Payload) {
    let tokens =
        payload.transcript.as_deref().filter(|_| !payload.has_forgotten).and_then(latest_prompt_tokens);
    Memory::change(home, |memory| {
        if payload.has_forgotten || tokens.is_some_and(|tokens| tokens < memory.tokens / 4 * 3) {
            memory.forget("");
        }
        memory.tokens = tokens.unwrap_or(memory.tokens);
    });
}

fn latest_prompt_tokens(transcript: &Path) -> Option<u64> {
    let (mut file, mut tail) = (File::open(Some(transcript).filter(|it| it.is_file())?).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TAIL_BYTES))).ok()?;
    file.read_to_end(&mut tail).ok()?;
    let latest = Regex::new(r#"(?-u)"tokens":\s*\{\s*"input":\s*(\d+)"#).ok()?.captures_iter(&tail).last()?;
    str::from_utf8(&latest[1]).ok()?.parse().ok()
}
