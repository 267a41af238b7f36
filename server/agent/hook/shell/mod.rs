//! Reads a shell command: its runs of `elbow`, the files that it names, and what it has git do to uncommitted work.

mod git;
mod parse;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use self::parse::{Command, UNKNOWN, Word};
use crate::engine::{Call, GitCommand};
use crate::model::limits;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    pub elbow_calls: Vec<Call>,
    pub git_commands: Vec<GitCommand>,
    /// The folders that it runs commands in, starting with its own.
    pub folders: Vec<PathBuf>,
    /// Each argument and redirection as a path. Most are no files.
    pub paths: BTreeSet<PathBuf>,
}

impl Script {
    pub fn parse(text: &str, folder: &Path) -> Self {
        let commands = parse::commands(text, folder);
        let mut script = Self { git_commands: git::commands(&commands), ..Self::default() };
        script.folders.push(folder.to_owned());
        for Command { folder, words, redirections, .. } in &commands {
            if !script.folders.contains(folder) {
                script.folders.push(folder.clone());
            }
            match words.iter().position(|word| word.is_program("elbow")) {
                Some(at) if at + 1 < words.len() => {
                    script.elbow_calls.extend(calls(&words[at + 1..], folder))
                }
                _ => {
                    let named = words.iter().skip(1).chain(redirections).take(limits::PAGE_MAX);
                    script.paths.extend(named.map(|word| folder.join(&word.text)));
                }
            }
        }
        script
    }

    /// The first few files that it names.
    pub fn files(&self) -> Vec<PathBuf> {
        self.paths.iter().filter(|path| path.is_file()).take(limits::AGENT_LINES_MAX).cloned().collect()
    }
}

/// A run of `elbow` by its words if they are known, and by their known parts if they or its folder are not.
fn calls(arguments: &[Word], folder: &Path) -> impl Iterator<Item = Call> {
    let text = |word: &Word| {
        if word.is_glob || word.has_expanded_folder { UNKNOWN.to_string() } else { word.text.clone() }
    };
    let arguments: Vec<_> = arguments.iter().map(text).collect();
    let line = arguments.join(" ");
    let (is_known, is_folder_known) = (!line.contains(UNKNOWN), !folder.to_string_lossy().contains(UNKNOWN));
    let parts = line.split(UNKNOWN).map(|part| part.trim().to_owned()).collect();
    let pattern = (!is_known || !is_folder_known).then_some(Call::Pattern(parts));
    is_known.then_some(Call::Words(arguments)).into_iter().chain(pattern)
}
