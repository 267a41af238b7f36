//! Splits a shell script into its simple commands, each with the folder that it runs in. It runs nothing.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::lanes::Location;
use crate::model::limits;

/// Stands in a word, or in a folder's name, for what the shell has yet to expand.
pub const UNKNOWN: char = '\0';

/// Programs that run the rest of their arguments as a command.
const WRAPPERS: [&str; 9] = ["command", "env", "exec", "nice", "nohup", "sudo", "time", "timeout", "xargs"];
const SHELLS: [&str; 4] = ["bash", "dash", "sh", "zsh"];

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// Without its quotes.
    pub text: String,
    /// It has an unquoted `*`, `?` or `[`.
    pub is_glob: bool,
    /// It holds a folder that the shell may spell differently, such as through a link.
    pub has_expanded_folder: bool,
}

pub struct Command {
    pub folder: PathBuf,
    /// The program and its arguments. A command that is only a redirection has none.
    pub words: Vec<Word>,
    pub redirections: Vec<Word>,
    /// The script has no syntax error, and nothing points git at another repository.
    pub is_certain: bool,
    /// The indexes of the commands that must have succeeded for this one to run, as those before an `&&` must.
    pub runs_after: Vec<usize>,
}

impl Word {
    pub fn plain(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(UNKNOWN)
    }

    /// Whether it names this program, with or without a folder or `.exe`.
    pub fn is_program(&self, name: &str) -> bool {
        Path::new(&self.text).file_stem().is_some_and(|stem| stem == name)
    }
}

impl Command {
    /// The arguments of `program`, if the command runs it, directly or through a wrapper such as `env`.
    pub fn arguments_of(&self, program: &str) -> Option<&[Word]> {
        let is_wrapped =
            WRAPPERS.iter().any(|wrapper| self.words.first().is_some_and(|it| it.is_program(wrapper)));
        let at = self.words.iter().position(|word| word.is_program(program))?;
        (at == 0 || is_wrapped).then(|| &self.words[at + 1..])
    }
}

/// The commands in the order in which they are written, those in loops, branches and `sh -c` included.
pub fn commands(script: &str, folder: &Path) -> Vec<Command> {
    let deadline = Instant::now() + limits::SHELL_PARSE_TIME_MAX;
    let (commands, succeeded, folder) = (Vec::new(), Vec::new(), folder.to_owned());
    let mut reader = Reader {
        commands,
        succeeded,
        folder,
        previous: None,
        pushed: Vec::new(),
        is_certain: true,
        deadline,
    };
    reader.script(script, 0);
    reader.commands
}

struct Reader {
    commands: Vec<Command>,
    /// The commands that have succeeded if the node at hand runs. After a visit, also those that have if it succeeds.
    succeeded: Vec<usize>,
    folder: PathBuf,
    /// Where `cd -` leads.
    previous: Option<PathBuf>,
    /// Where each `popd` leads.
    pushed: Vec<PathBuf>,
    is_certain: bool,
    deadline: Instant,
}

impl Reader {
    fn script(&mut self, script: &str, depth: usize) {
        if let Some(tree) = parse(script, self.deadline) {
            self.is_certain &= !tree.root_node().has_error();
            self.visit(tree.root_node(), script, depth);
        }
    }

    fn visit(&mut self, node: Node, script: &str, depth: usize) {
        if depth > limits::SHELL_NESTING_MAX {
            return;
        }
        let has_own_folder = matches!(node.kind(), "subshell" | "command_substitution" | "pipeline");
        let outer_folder =
            has_own_folder.then(|| (self.folder.clone(), self.previous.clone(), self.pushed.clone()));
        let needs_each_child = match node.kind() {
            "list" => node.child(1).is_some_and(|operator| operator.kind() == "&&"),
            kind => kind == "redirected_statement" && !has_here_document(node),
        };
        let known = self.succeeded.len();
        for child in node.named_children(&mut node.walk()) {
            self.visit(child, script, depth + 1);
            if !needs_each_child {
                self.succeeded.truncate(known);
            }
        }
        let folder = self.folder.clone();
        let words = |field| {
            let nodes: Vec<_> = node.children_by_field_name(field, &mut node.walk()).collect();
            nodes.into_iter().flat_map(|it| expanded(it, script, &folder))
        };
        match node.kind() {
            "command" => self.command(words("name").chain(words("argument")).collect(), depth),
            "file_redirect" => {
                // The grammar reads the arguments that follow a redirection as further destinations.
                let mut destinations = words("destination");
                let file = Vec::from_iter(destinations.next());
                match self.commands.last_mut() {
                    Some(last) => {
                        last.redirections.extend(file);
                        last.words.extend(destinations);
                    }
                    None => self.push(Vec::new(), file),
                }
            }
            "variable_assignment" => self.is_certain &= !redirects_git(&script[node.byte_range()]),
            _ => {}
        }
        if let Some(outer) = outer_folder {
            (self.folder, self.previous, self.pushed) = outer;
        }
    }

    fn command(&mut self, mut words: Vec<Word>, depth: usize) {
        self.is_certain &= !words.iter().any(|word| redirects_git(&word.text));
        let runs =
            |programs: &[&str]| programs.iter().any(|it| words.first().is_some_and(|w| w.is_program(it)));
        if runs(&["cd", "pushd", "popd"]) {
            return self.change_folder(&words[0].text, &words[1..]);
        }
        let takes_script = |option: &Word| option.text.starts_with('-') && option.text.ends_with('c');
        if let Some([_, script]) =
            words.array_windows().find(|[option, _]| runs(&SHELLS) && takes_script(option))
        {
            let folder = self.folder.clone();
            self.script(&script.text.replace(UNKNOWN, "${unknown}"), depth + 1);
            self.folder = folder;
            return;
        }
        if runs(&["xargs"]) {
            words.push(Word::plain(UNKNOWN.into()));
        }
        self.push(words, Vec::new());
    }

    fn change_folder(&mut self, program: &str, arguments: &[Word]) {
        let target = arguments.iter().find(|word| word.text == "-" || !word.text.starts_with('-'));
        let target = match (program, target) {
            ("popd", _) => self.pushed.pop(),
            (_, Some(word)) if word.text == "-" => self.previous.clone(),
            (_, word) => word.filter(|it| !it.is_glob).map(|it| self.folder.join(&it.text)),
        };
        self.pushed.extend((program == "pushd").then(|| self.folder.clone()));
        let target = target.unwrap_or_else(|| self.folder.join(UNKNOWN.to_string()));
        self.previous = Some(std::mem::replace(&mut self.folder, target));
    }

    fn push(&mut self, words: Vec<Word>, redirections: Vec<Word>) {
        if self.commands.len() < limits::PAGE_MAX {
            let (folder, is_certain) = (self.folder.clone(), self.is_certain);
            let runs_after = self.succeeded.clone();
            self.succeeded.push(self.commands.len());
            self.commands.push(Command { folder, words, redirections, is_certain, runs_after });
        }
    }
}

/// The grammar puts the rest of the line inside a here-document, an `||` included.
fn has_here_document(statement: Node) -> bool {
    statement.named_children(&mut statement.walk()).any(|child| child.kind() == "heredoc_redirect")
}

fn redirects_git(assignment: &str) -> bool {
    ["GIT_DIR=", "GIT_WORK_TREE=", "GIT_INDEX_FILE="].iter().any(|name| assignment.starts_with(name))
}

fn parse(script: &str, deadline: Instant) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let mut progress = |_: &ParseState| {
        if Instant::now() > deadline { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.parse_with_options(
        &mut |at, _| script.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(options),
    )
}

/// The words that the shell makes of one. Braces are expanded only in a word with no quotes or variables.
fn expanded(node: Node, script: &str, folder: &Path) -> Vec<Word> {
    let text = script.get(node.byte_range()).unwrap_or_default();
    if text.contains('{')
        && !text.contains(['"', '\'', '\\', '$', '`', '~', '('])
        && let Some(texts) = without_braces(text)
    {
        return texts
            .into_iter()
            .map(|text| Word { is_glob: text.contains(['*', '?', '[']), ..Word::plain(text) })
            .collect();
    }
    let mut word = Word::default();
    append(node, script, folder, &mut word);
    vec![word]
}

/// `None` for a range, for a list beside braces that hold none, and for too many words.
fn without_braces(text: &str) -> Option<Vec<String>> {
    // The shell leaves a word such as `stash@{1}` alone.
    if !text.contains(',') && !text.contains("..") && text != "{}" {
        return Some(vec![text.to_owned()]);
    }
    let (mut open, mut done, mut words_left) = (vec![text.to_owned()], Vec::new(), limits::PAGE_MAX);
    if text.matches('{').count() > limits::SHELL_NESTING_MAX {
        return None;
    }
    while let Some(text) = open.pop() {
        let Some((head, rest)) = text.rsplit_once('{') else {
            // An inner list repeats the other items of the list around it.
            if !text.is_empty() && !done.contains(&text) {
                done.push(text);
            }
            continue;
        };
        let (list, tail) = rest.split_once('}').filter(|(list, _)| list.contains(','))?;
        words_left = words_left.checked_sub(list.split(',').count())?;
        open.extend(list.rsplit(',').map(|item| format!("{head}{item}{tail}")));
    }
    Some(done)
}

/// Appends the value of an expansion. Only the usual ways to ask for the folder and the worktree's root are known.
fn substitute(expansion: &str, folder: &Path, word: &mut Word) {
    let command = expansion.trim().strip_prefix("$(").or_else(|| expansion.trim().strip_prefix('`'));
    let command = command.unwrap_or_default().trim_end_matches([')', '`']).split_whitespace();
    let value = match (expansion.trim(), &command.collect::<Vec<_>>()[..]) {
        _ if folder.to_string_lossy().contains(UNKNOWN) => None,
        ("$PWD" | "${PWD}", _) | (_, ["pwd"]) => Some(folder.to_owned()),
        (_, ["git", "rev-parse", "--show-toplevel"]) => Location::discover(folder).ok().map(|it| it.root),
        _ => None,
    };
    word.has_expanded_folder |= value.is_some();
    word.text += &value.map_or(UNKNOWN.to_string(), |it| it.to_string_lossy().into_owned());
}

fn append(node: Node, script: &str, folder: &Path, word: &mut Word) {
    let text = script.get(node.byte_range()).unwrap_or_default();
    let inside_quotes = || text.get(1..text.len().saturating_sub(1)).unwrap_or_default();
    match node.kind() {
        "command_name" | "concatenation" => {
            node.children(&mut node.walk()).for_each(|part| append(part, script, folder, word));
        }
        "raw_string" => word.text += inside_quotes(),
        "string" => {
            let (mut copied, end) = (node.start_byte() + 1, node.end_byte().saturating_sub(1));
            let literal = |range| unescaped(script.get(range).unwrap_or_default(), "\"\\$`");
            for part in node.named_children(&mut node.walk()).filter(|it| it.kind() != "string_content") {
                // The grammar counts the spaces before an expansion as a part of it.
                let spaces = script[part.byte_range()].find(['$', '`']).unwrap_or(0);
                word.text += &literal(copied..part.start_byte() + spaces);
                substitute(&script[part.byte_range()], folder, word);
                copied = part.end_byte();
            }
            word.text += &literal(copied..end);
        }
        "word" | "number" if !text.contains(['{', '}']) => {
            let home = std::env::home_dir()
                .filter(|_| word.text.is_empty() && (text == "~" || text.starts_with("~/")));
            word.text += &home.as_ref().map(|home| home.to_string_lossy()).unwrap_or_default();
            word.text += &unescaped(&text[usize::from(home.is_some())..], "");
            word.is_glob |= text.contains(['*', '?', '[']);
        }
        "command_substitution" | "simple_expansion" | "expansion" => substitute(text, folder, word),
        _ => word.text.push(UNKNOWN),
    }
}

/// Removes each backslash that stands before one of `special`, or before any character if that is empty.
fn unescaped(text: &str, special: &str) -> String {
    let (mut plain, mut characters) = (String::new(), text.chars().peekable());
    while let Some(character) = characters.next() {
        let is_escaped = |next: &char| character == '\\' && (special.is_empty() || special.contains(*next));
        if character != '\\' || characters.next_if_eq(&'\n').is_none() {
            plain.push(characters.next_if(is_escaped).unwrap_or(character));
        }
    }
    plain
}
