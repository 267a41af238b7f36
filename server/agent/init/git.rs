//! Wires git's hooks, wherever they live and whoever else manages them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gix::bstr::ByteSlice;

use super::{Edit, Machine, Plan, Step};
use crate::lanes::Location;
use crate::model::words::shell_word;
use crate::model::{Error, ErrorCode, OrError, Result};
use crate::platform::files;

const RUN_KEPT: &str = include_str!("run-kept.sh");

pub fn wire(plan: &mut Plan, location: &Location, machine: &Machine) -> Result<()> {
    let folder = hooks_folder(location)?;
    if folder.exists() && !folder.is_dir() {
        plan.notes.push(format!("Git's hooks are switched off: core.hooksPath is {}.", folder.display()));
        return Ok(());
    }
    // Husky writes `_` anew at each install; the scripts that it runs are in the folder above.
    let husky = folder.parent().filter(|_| folder.ends_with("_") && folder.join("h").exists());
    // Graphical clients often have a bare PATH. Hooks that teammates share must not name this machine.
    let own = machine.own_folder.as_ref().filter(|_| folder.starts_with(&location.common_dir));
    let path =
        own.map(|own| format!("PATH=\"$PATH\":{}; ", shell_word(&own.to_string_lossy()))).unwrap_or_default();
    // `timeout` is tried first, because on Windows a program of that name only sleeps.
    let elbow = format!(
        "{path}command -v elbow >/dev/null && $(timeout 5 true >/dev/null 2>&1 </dev/null && echo timeout 5) elbow git-hook"
    );

    for (name, purpose, mut script) in [
        (
            "pre-commit",
            "refuse a commit inside another's lock",
            format!("if [ \"$({elbow} pre-commit)\" = refused ]; then exit 1; fi"),
        ),
        (
            "prepare-commit-msg",
            "tell a message from its template",
            format!("[ \"$2\" != template ] || ({elbow} prepare-commit-msg \"$1\" template) || true"),
        ),
        ("commit-msg", "add the Elbow-Intent trailer", format!("({elbow} commit-msg \"$1\") || true")),
        ("post-commit", "publish the commit, on a team", format!("({elbow} post-commit) || true")),
    ] {
        let file = husky.unwrap_or(&folder).join(name);
        if husky.is_some() || file.symlink_metadata().is_err() || is_shell_script(&file) {
            plan.add(file, purpose, Edit::Script(script))?;
            continue;
        }
        let kept = format!("before-elbow.{name}");
        if folder.join(&kept).symlink_metadata().is_ok() {
            let message = format!("{} cannot be kept, because {kept} is there already", file.display());
            return Err(
                Error::new(ErrorCode::Io, message).hint("remove the one that you do not need".to_owned())
            );
        }
        plan.steps.extend(Step::new(
            file.clone(),
            "keep your hook, which still runs",
            None,
            Edit::Move(folder.join(&kept)),
        )?);
        script += &format!("\n{}", RUN_KEPT.trim_end().replace("@KEPT@", &kept));
        plan.add(file, purpose, Edit::Script(script))?;
    }
    Ok(())
}

fn hooks_folder(location: &Location) -> Result<PathBuf> {
    let mut git = Command::new("git");
    let output = git.current_dir(&location.root).args(["rev-parse", "--git-path", "hooks"]).output();
    let output = output.or_error(ErrorCode::Git, "run git")?;
    if !output.status.success() {
        return Err(output.stderr.trim().as_bstr()).or_error(ErrorCode::Git, "find git's hooks");
    }
    Ok(location.root.join(output.stdout.trim_end_with(|it| it == '\n').to_path_lossy()))
}

/// Whether our lines can go into it: it runs, a shell runs it, and it is no link to a file with other uses.
fn is_shell_script(file: &Path) -> bool {
    let runs = |it: fs::Metadata| it.is_file() && files::executable_bit(&it) != Some(false);
    let is_shell = |script: String| match script.lines().next().and_then(|line| line.strip_prefix("#!")) {
        Some(line) => line.split([' ', '/']).any(|word| ["sh", "bash", "dash", "ksh", "zsh"].contains(&word)),
        None => !script.contains('\0'),
    };
    file.symlink_metadata().is_ok_and(runs) && fs::read_to_string(file).is_ok_and(is_shell)
}
