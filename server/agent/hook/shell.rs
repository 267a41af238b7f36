//! Finds the runs of `elbow` and the files in a shell command. It expands nothing, and a miss does no harm.

use std::collections::BTreeSet;
use std::mem::take;
use std::path::Path;

use super::Tool;
use crate::engine::Call;
use crate::model::limits;

pub fn parse(script: &str, folder: &Path) -> Tool {
    let (mut calls, mut words, mut folder) = (Vec::new(), BTreeSet::new(), folder.to_owned());
    for Command { arguments, redirections } in commands(script).into_iter().take(limits::PAGE_MAX) {
        let is_elbow = |word: &String| Path::new(word).file_stem().is_some_and(|stem| stem == "elbow");
        match (&arguments[..], arguments.iter().position(is_elbow)) {
            ([cd, target], _) if cd == "cd" => folder.push(target),
            (_, Some(at)) if at + 1 < arguments.len() => {
                calls.push(Call::Words(arguments[at + 1..].to_vec()))
            }
            _ => {
                let named = arguments.iter().skip(1).chain(&redirections).take(limits::PAGE_MAX);
                words.extend(named.map(|word| folder.join(word)));
            }
        }
    }
    Tool::Shell { calls, words: words.into_iter().collect() }
}

#[derive(Default)]
struct Command {
    arguments: Vec<String>,
    redirections: Vec<String>,
}

fn commands(script: &str) -> Vec<Command> {
    let (mut commands, mut command) = (Vec::new(), Command::default());
    let (mut word, mut quote, mut is_redirected) = (None::<String>, None, false);
    let mut characters = script.chars().chain(['\n']).peekable();
    while let Some(character) = characters.next() {
        match (character, quote) {
            (_, Some(open)) if character == open => quote = None,
            ('\\', None | Some('"')) => {
                match characters.next_if(|next| quote.is_none() || "\"\\$`\n".contains(*next)) {
                    Some('\n') => {}
                    escaped => word.get_or_insert_default().push(escaped.unwrap_or('\\')),
                }
            }
            ('\'' | '"', None) => (quote, word) = (Some(character), word.or(Some(String::new()))),
            (' ' | '\t' | '<' | '>' | '\n' | ';' | '&' | '|' | '(' | ')' | '`', None) => {
                let redirects = matches!(character, '<' | '>');
                match word.take() {
                    Some(descriptor) if redirects && descriptor.parse::<u8>().is_ok() => {}
                    Some(file) if take(&mut is_redirected) => command.redirections.push(file),
                    argument => command.arguments.extend(argument),
                }
                if redirects {
                    is_redirected = true;
                    characters.next_if_eq(&'&');
                } else if !matches!(character, ' ' | '\t') {
                    commands.push(take(&mut command));
                }
            }
            _ => word.get_or_insert_default().push(character),
        }
    }
    commands
}
