//! `elbow resolve`.

use std::path::PathBuf;

use serde_json::json;

use crate::cli::commands::look::diff::coloured;
use crate::cli::style::{GOOD, PLAIN, WARNING, paint};
use crate::cli::{Context, Exit};
use crate::engine::ways_out::{Resolution, resolve_versions};
use crate::model::words::count;
use crate::model::{RepoPath, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Only the conflicts in these files or folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Write the proposals to the files. Nothing is staged
    #[arg(long)]
    apply: bool,
    /// Merge three loose files into OURS, as a git merge driver does. PATH tells the language
    #[arg(long, num_args = 4, value_names = ["BASE", "OURS", "THEIRS", "PATH"], conflicts_with = "paths")]
    versions: Option<Vec<PathBuf>>,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    if let Some([base, ours, theirs, path]) = args.versions.as_deref() {
        let name = RepoPath::from_git(path.file_name().unwrap_or_default().as_encoded_bytes())?;
        let reason = resolve_versions([base, ours, theirs], &name)?.err().map(|reason| reason.to_string());
        context.print(json!({ "resolved": reason.is_none(), "reason": reason }), || {
            reason.as_ref().map(|reason| no_proposal(&name, reason)).unwrap_or_default()
        });
        return Ok(if reason.is_none() { Exit::Done } else { Exit::No });
    }

    let engine = context.engine()?;
    let files = engine.propose_resolutions(&context.paths(&args.paths)?)?;
    let proposals: Vec<_> = files.iter().filter_map(|file| file.proposal.as_ref().ok()).collect();
    if args.apply {
        proposals.iter().try_for_each(|proposal| engine.apply_resolution(proposal))?;
    }
    let row = |Resolution { path, proposal }: &Resolution| match proposal {
        Ok(proposal) => json!({ "path": path, "diff": proposal.patch(), "applied": args.apply }),
        Err(reason) => json!({ "path": path, "reason": reason.to_string(), "applied": false }),
    };
    context.print(json!({ "files": files.iter().map(row).collect::<Vec<_>>() }), || {
        let left =
            files.iter().filter_map(|it| Some(no_proposal(&it.path, it.proposal.as_ref().err()?) + "\n"));
        let patches = proposals.iter().map(|proposal| coloured(proposal) + "\n");
        patches.chain(left).collect::<String>() + &summary(proposals.len(), files.len(), args.apply)
    });
    Ok(if proposals.len() == files.len() { Exit::Done } else { Exit::No })
}

fn no_proposal(path: &RepoPath, reason: impl std::fmt::Display) -> String {
    format!("{} {}", paint(WARNING, format!("No proposal for {path}:")), paint(PLAIN, format!("{reason}.")))
}

fn summary(proposed: usize, conflicted: usize, is_applied: bool) -> String {
    let share = format!("{proposed} of {}", count(conflicted, "conflicted file"));
    match (conflicted, proposed, is_applied) {
        (0, ..) => paint(GOOD, "Nothing to resolve: git has no conflict in this worktree."),
        (_, 0, _) => String::new(),
        (.., true) => format!("Wrote {share}. Nothing is staged: check the result, then `git add` it."),
        (.., false) => format!("A proposal for {share}. Nothing is written until you add --apply."),
    }
}
