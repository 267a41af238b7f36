//! What `init` has done to each file, kept so that `--undo` can restore every byte.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{fs, mem};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::Edit;
use super::roots::Roots;
use crate::lanes::Location;
use crate::model::{Error, ErrorCode, OrError, Result};
use crate::platform::files;

#[derive(Clone, Serialize, Deserialize)]
pub struct Step {
    pub file: PathBuf,
    pub purpose: String,
    /// `None` if there is no such file.
    pub before: Option<String>,
    pub after: Option<String>,
    pub edit: Edit,
    /// The folders that had to be made, innermost first.
    folders: Vec<PathBuf>,
}

/// It is shared by all worktrees, as git's hooks are.
#[derive(Default, Serialize, Deserialize)]
pub struct Journal {
    file: PathBuf,
    roots: Roots,
    steps: Vec<Step>,
}

impl Step {
    /// `None` if the edit would change nothing.
    pub(super) fn new(
        file: PathBuf,
        purpose: &str,
        before: Option<String>,
        mut edit: Edit,
    ) -> Result<Option<Self>> {
        let after = edit.make(before.as_deref()).map_err(|cause| unreadable(&file, &cause))?;
        let target = if let Edit::Move(target) = &edit { target } else { &file };
        let folders = target.ancestors().skip(1).take_while(|it| !it.exists()).map(Path::to_owned).collect();
        let changes = after != before || matches!(edit, Edit::Move(_));
        Ok(changes.then(|| Self { file, purpose: purpose.to_owned(), before, after, edit, folders }))
    }

    /// The file that is really written, if a link leads there from `file` or from a folder above it.
    pub fn link_target(&self) -> Option<PathBuf> {
        let link = self.file.ancestors().find(|it| it.is_symlink())?;
        // A hook that is a link is moved aside, and not written through.
        let is_replaced = link == self.file && (self.before.is_none() || self.after.is_none());
        let existing = self.file.ancestors().skip(usize::from(is_replaced)).find(|it| it.exists())?;
        let mut target = dunce::canonicalize(existing).ok()?;
        target.extend(self.file.strip_prefix(existing).ok()?);
        (target != self.file).then_some(target)
    }

    fn make(&self) -> io::Result<()> {
        self.folders.first().map(fs::create_dir_all).transpose()?;
        match (&self.edit, &self.after) {
            (Edit::Move(target), _) => fs::rename(&self.file, target),
            (edit, after) => write(&self.file, after.as_deref(), matches!(edit, Edit::Script(_))),
        }
    }

    /// The same step at other paths. `None` if one of them has no new place.
    fn relocated(mut self, place: impl Fn(&Path) -> Option<PathBuf>) -> Option<Self> {
        let target = if let Edit::Move(target) = &mut self.edit { Some(target) } else { None };
        for path in [&mut self.file].into_iter().chain(target).chain(&mut self.folders) {
            *path = place(path)?;
        }
        Some(self)
    }

    /// The step that takes this one back from `now`, with whatever else has changed left in.
    fn reversed(&self, now: Option<String>) -> Result<Self> {
        let after = match (&now, &self.edit) {
            (_, Edit::Move(target)) => {
                let (file, edit) = (target.clone(), Edit::Move(self.file.clone()));
                return Ok(Self { file, edit, folders: Vec::new(), ..self.clone() });
            }
            _ if now == self.after => self.before.clone(),
            (None, _) => None,
            (Some(text), edit) => {
                let left = edit.take_out(text, self.before.as_deref().unwrap_or_default());
                Some(left.map_err(|cause| unreadable(&self.file, &cause))?)
            }
        };
        Ok(Self { before: now, after, folders: Vec::new(), ..self.clone() })
    }
}

impl Journal {
    pub fn open(location: &Location) -> Result<Self> {
        let (file, roots) = (location.elbow_dir().join("init.json"), Roots::of(location));
        let saved = read(&file)?.map(|text| serde_json::from_str(&text)).transpose();
        let saved: Self = saved.map_err(|cause| unreadable(&file, &cause.to_string()))?.unwrap_or_default();
        // What did not come along with a copy is for the original to take back.
        let is_copy = saved.file != file && saved.file.exists();
        let place = |path: &Path| saved.roots.follow(path, &roots).or((!is_copy).then(|| path.to_owned()));
        let steps = saved.steps.into_iter().filter_map(|step| step.relocated(place)).collect();
        Ok(Self { file, roots, steps })
    }

    /// The steps are recorded first, so that even a run that is cut short can be undone.
    pub fn make(&mut self, steps: &[Step]) -> Result<()> {
        self.steps.extend_from_slice(steps);
        self.save()?;
        steps.iter().try_for_each(make)
    }

    /// The steps that take everything back, and notes on what has to stay. It changes nothing.
    pub fn undoing(&self) -> Result<(Vec<Step>, Vec<String>)> {
        let (mut steps, mut notes) = (Vec::<Step>::new(), Vec::new());
        for step in self.steps.iter().rev() {
            let planned = steps.iter().rfind(|it| it.file == step.file).map(|it| it.after.clone());
            if let Edit::Move(target) = &step.edit {
                let is_free =
                    planned.map_or_else(|| step.file.symlink_metadata().is_err(), |it| it.is_none());
                match (target.symlink_metadata().is_ok(), is_free) {
                    (true, true) => steps.push(step.reversed(None)?),
                    (true, false) => notes.push(format!(
                        "{} was edited, so the hook that it replaced stays at {}.",
                        step.file.display(),
                        target.display()
                    )),
                    (false, _) => {}
                }
                continue;
            }
            let back = step.reversed(planned.map_or_else(|| read(&step.file), Ok)?)?;
            if back.after != step.before && back.after.as_ref().is_some_and(|it| it.contains("elbow")) {
                notes.push(format!("{} was edited, and still names Elbow.", step.file.display()));
            }
            steps.extend(Some(back).filter(|it| it.after != it.before));
        }
        Ok((steps, notes))
    }

    pub fn undo(&mut self, steps: &[Step]) -> Result<()> {
        steps.iter().try_for_each(make)?;
        let mut folders: Vec<_> =
            mem::take(&mut self.steps).into_iter().flat_map(|step| step.folders).collect();
        folders.sort();
        // One that is not empty holds something of the user's.
        folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
        self.save()
    }

    /// It holds copies of settings, which may hold keys, so it is made readable by its owner alone.
    fn save(&self) -> Result<()> {
        let save = || {
            let folder = self.file.parent().unwrap_or(&self.file);
            if self.steps.is_empty() {
                return write(&self.file, None, false);
            }
            let temporary = fs::create_dir_all(folder).and_then(|()| NamedTempFile::new_in(folder))?;
            serde_json::to_writer(&temporary, self)?;
            files::replace(temporary, &self.file)
        };
        save().or_error(ErrorCode::Io, format_args!("write {}", self.file.display()))
    }
}

fn make(step: &Step) -> Result<()> {
    step.make().or_error(ErrorCode::Io, format_args!("change {}", step.file.display()))
}

/// Nothing can be written behind a link to nothing, and finding that out later would leave half the wiring.
pub fn read_to_change(file: &Path) -> Result<Option<String>> {
    match file.ancestors().find(|it| it.is_symlink() && !it.exists()) {
        Some(link) => Err(unreadable(link, "it is a link to something that does not exist")),
        None => read(file),
    }
}

fn read(file: &Path) -> Result<Option<String>> {
    match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|cause| unreadable(file, &cause.to_string())),
    }
}

/// Replaces a file in one go, through any link and with its permissions. `None` removes it.
fn write(file: &Path, text: Option<&str>, is_program: bool) -> io::Result<()> {
    let (text, target) = match (text, dunce::canonicalize(file)) {
        (None, Ok(_)) => return fs::remove_file(file),
        (None, Err(_)) => return Ok(()),
        (Some(text), Ok(target)) => (text, target),
        (Some(text), Err(_)) => return files::create(file, is_program)?.write_all(text.as_bytes()),
    };
    let mut temporary = NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    temporary.write_all(text.as_bytes())?;
    temporary.as_file().set_permissions(fs::metadata(&target)?.permissions())?;
    files::replace(temporary, &target)
}

fn unreadable(file: &Path, cause: &str) -> Error {
    Error::new(ErrorCode::BadSettings, format!("could not read {}: {cause}", file.display()))
        .hint("nothing was changed; mend that file, and run this again".to_owned())
}
