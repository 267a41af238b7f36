//! Finds the runs of `elbow`, the folders and the files in a shell command. It expands nothing.

use std::collections::BTreeSet;
use std::mem::take;
use std::path::Path;

use super::Tool;
use crate::engine::Call;
use crate::model::limits;

/// Stands in a word for what the shell will expand.
const UNKNOWN: char = '\0';
/// The same for an expansion whose end is hard to find, so that nothing after it is known.
const UNKNOWN_REST: char = '\u{1}';

pub fn parse(script: &str, folder: &Path) -> Tool {
    let (mut calls, mut words, mut folder) = (Vec::new(), BTreeSet::new(), folder.to_owned());
    let mut folders = vec![folder.clone()];
    for Command { arguments, redirections } in commands(script).into_iter().take(limits::PAGE_MAX) {
        let is_elbow = |word: &String| Path::new(word).file_stem().is_some_and(|stem| stem == "elbow");
        match (&arguments[..], arguments.iter().position(is_elbow)) {
            ([cd, target], _) if cd == "cd" || cd == "pushd" => {
                folder.push(target);
                folders.push(folder.clone());
            }
            ([program, ..], Some(at)) if at + 1 < arguments.len() => {
                let mut arguments = arguments[at + 1..].to_vec();
                arguments.extend((program == "xargs").then(|| UNKNOWN.to_string()));
                calls.extend(announcements(arguments, &folder));
            }
            _ => {
                let named = arguments.iter().skip(1).chain(&redirections).take(limits::PAGE_MAX);
                words.extend(named.map(|word| folder.join(word)));
            }
        }
    }
    Tool::Shell { calls, folders, words: words.into_iter().collect() }
}

/// A run of `elbow` by its words if they are known, and by their known parts if they or its folder are not.
fn announcements(arguments: Vec<String>, folder: &Path) -> impl Iterator<Item = Call> {
    let is_known = |text: &str| !text.contains([UNKNOWN, UNKNOWN_REST]);
    let line = arguments.join(" ");
    let known = line.split_inclusive(UNKNOWN_REST).next().unwrap_or_default();
    let parts = known.split([UNKNOWN, UNKNOWN_REST]).map(|part| part.trim().to_owned()).collect();
    let like = (!is_known(&line) || !is_known(&folder.to_string_lossy())).then_some(Call::Pattern(parts));
    is_known(&line).then_some(Call::Words(arguments)).into_iter().chain(like)
}

#[derive(Default)]
struct Command {
    arguments: Vec<String>,
    redirections: Vec<String>,
}

fn commands(script: &str) -> Vec<Command> {
    let mut reader = Reader::default();
    for line in script.lines() {
        // A here-document is not shell, so a quote that it has opened ends with it.
        if reader.document_end.take_if(|end| end.trim_start_matches('-') == line.trim()).is_some() {
            reader = Reader { commands: reader.commands, ..Reader::default() };
        } else {
            reader.read(line);
        }
    }
    reader.commands
}

#[derive(Default)]
struct Reader {
    commands: Vec<Command>,
    command: Command,
    word: Option<String>,
    quote: Option<char>,
    /// What the next word follows, if that is a redirection.
    redirection: Option<Redirection>,
    document_end: Option<String>,
}

enum Redirection {
    File,
    HereDocument,
}

impl Reader {
    fn read(&mut self, line: &str) {
        let mut characters = line.chars().chain(['\n']).peekable();
        let is_in_name = |next: &char| next.is_ascii_alphanumeric() || *next == '_';
        while let Some(character) = characters.next() {
            match (character, self.quote) {
                (_, Some(open)) if character == open => self.quote = None,
                (_, Some('\'')) => self.push(character),
                ('\\', quote) => match characters.next_if(|it| quote.is_none() || "\"\\$`\n".contains(*it)) {
                    Some('\n') => {}
                    escaped => self.push(escaped.unwrap_or('\\')),
                },
                ('$', _) if characters.peek().is_some_and(is_in_name) => {
                    while characters.next_if(is_in_name).is_some() {}
                    self.push(UNKNOWN);
                }
                ('$', _) if characters.next_if_eq(&'{').is_some() => {
                    while characters.next_if(|&next| next != '\n').is_some_and(|next| next != '}') {}
                    self.push(UNKNOWN);
                }
                ('$', _) | ('`', Some(_)) | ('{', None) => self.push(UNKNOWN_REST),
                (_, Some(_)) => self.push(character),
                ('*' | '?', _) => self.push(UNKNOWN),
                ('~', _) if self.word.is_none() => self.push(UNKNOWN),
                ('#', _) if self.word.is_none() => return self.end_command(),
                ('\'' | '"', _) => {
                    self.quote = Some(character);
                    self.word.get_or_insert_default();
                }
                ('<' | '>', _) => {
                    self.word.take_if(|descriptor| descriptor.parse::<u8>().is_ok());
                    self.end_word();
                    let is_document = characters.next_if(|&next| next == '<' || next == '&') == Some('<');
                    self.redirection =
                        Some(if is_document { Redirection::HereDocument } else { Redirection::File });
                }
                ('`', _) => {
                    self.push(UNKNOWN_REST);
                    self.end_command();
                }
                ('\n' | ';' | '&' | '|' | '(' | ')', _) => self.end_command(),
                (' ' | '\t', _) => self.end_word(),
                _ => self.push(character),
            }
        }
    }

    fn push(&mut self, character: char) {
        self.word.get_or_insert_default().push(character);
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match self.redirection.take() {
            Some(Redirection::HereDocument) => drop(self.document_end.get_or_insert(word)),
            Some(Redirection::File) => self.command.redirections.push(word),
            None => self.command.arguments.push(word),
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.commands.push(take(&mut self.command));
    }
}
