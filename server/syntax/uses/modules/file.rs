//! Each file is a module of its own, and imports none.

use super::Modules;
use crate::model::RepoPath;
use crate::syntax::uses::files::Files;

pub struct FileModules;

impl Modules for FileModules {
    fn module_of(&self, path: &RepoPath) -> String {
        path.to_string()
    }

    fn files(&self, files: &Files, module: &str) -> Vec<RepoPath> {
        files.first_of([module.to_owned()])
    }
}
