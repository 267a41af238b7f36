//! `elbow --help`, with the commands grouped by what the user is doing. clap itself has one flat list.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &str); 8] = [
    ("See what collides", "status check diff symbols board log mute unmute"),
    ("Get work landed", "plan try resolve"),
    ("Claim work", "declare done abandon attempt lock release inspect contract reply"),
    ("Talk", "say inbox history follow ask answer who observe away name"),
    ("Work in a team", "fetch join leave shared serve token"),
    ("Set up", "init doctor demo completions man"),
    ("Called by editors, agents and git", "lsp mcp hook git-hook"),
    // A command that no group names still shows.
    ("Other", ""),
];

pub fn with_groups(command: Command) -> Command {
    let (header, literal) = (*command.get_styles().get_header(), *command.get_styles().get_literal());
    let mut left: Vec<_> = command.get_subcommands().filter(|it| !it.is_hide_set()).collect();
    let width = left.iter().map(|it| it.get_name().len()).max().unwrap_or_default();
    let mut list = String::new();
    for (title, names) in GROUPS {
        let place = |it: &&Command| names.split(' ').position(|name| name == it.get_name());
        let mut members: Vec<_> = left.extract_if(.., |it| names.is_empty() || place(it).is_some()).collect();
        members.sort_by_key(place);
        if !members.is_empty() {
            let _ = writeln!(list, "\n{header}{title}:{header:#}");
        }
        for member in members {
            let about = member.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(list, "  {literal}{:width$}{literal:#}  {about}", member.get_name());
        }
    }
    command.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n{list}\n{header}Options:{header:#}\n{{options}}{{after-help}}"
    ))
}
