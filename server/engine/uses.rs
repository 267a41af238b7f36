use super::{Engine, Page};
use crate::lanes::Survey;
use crate::model::{Finding, RepoPath};
#[derive(Default)]
pub struct Uses;
impl Uses {
    pub fn on(&self, _: Page) -> Vec<Finding> {
        Vec::new()
    }
    pub fn is_silent_on(&self, _: &RepoPath) -> bool {
        true
    }
}
impl Engine {
    pub fn uses(&self, _: &Survey) -> Uses {
        Uses
    }
    pub fn known_uses(&self, _: &Survey, _: &[RepoPath]) -> Uses {
        Uses
    }
}
