//! Shows a long text in a read-only file. Any editor can open a file, and colours it by its ending.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::Call;
use crate::model::{ErrorCode, OrError, Result};

const FILES_KEPT: usize = 20;

pub fn show_as_file(call: &Call, name: &str, ending: &str, text: &str, line: u32) -> Result<()> {
    write(call, name, ending, text).map(|file| call.editor.show(&file, line, Vec::new()))
}

pub fn write(call: &Call, name: &str, ending: &str, text: &str) -> Result<PathBuf> {
    let folder = call.engine.location.elbow_dir().join("shown");
    make_room(&folder);
    // Helix does not reload a file that it has open, so each text gets a name of its own.
    let file = folder.join(format!("{name}.{:08x}.{ending}", xxh3_64(text.as_bytes()) as u32));
    let write = || {
        fs::create_dir_all(&folder)?;
        let _ = fs::remove_file(&file);
        fs::write(&file, text)?;
        let mut permissions = fs::metadata(&file)?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&file, permissions)
    };
    write().or_error(ErrorCode::Io, format_args!("write {}", file.display()))?;
    Ok(file)
}

fn make_room(folder: &Path) {
    let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|it| it.modified()).ok()));
    for old in files.iter().skip(FILES_KEPT - 1) {
        // Another editor may have removed it first.
        let _ = fs::remove_file(old.path());
    }
}
