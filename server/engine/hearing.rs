//! The findings that an agent has not heard yet.

use std::collections::BTreeSet;

use super::{Engine, Uses};
use crate::model::ledger::KeepNew;
use crate::model::{Code, Finding, RepoPath, Time, limits};

impl Engine {
    /// The warnings that git and the ledger alone give. After an edit, finding broken uses takes far longer.
    pub fn quick_warnings(&self, paths: &[RepoPath]) -> Vec<Finding> {
        self.warnings_in(paths, Some(&Uses::default()))
    }

    /// Keeps the findings that I have not been told since their facts changed, the strongest first.
    pub fn keep_new(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.sort_by_key(|finding| (std::cmp::Reverse(finding.severity), finding.code));
        let ids = findings.iter().flat_map(|finding| finding.id.split(',')).take(limits::REQUEST_ITEMS_MAX);
        let ids: Vec<_> = ids.map(str::to_owned).collect();
        match (!ids.is_empty()).then(|| self.ask(KeepNew(ids))) {
            Some(Ok(reply)) => {
                let new = BTreeSet::from_iter(reply.answer);
                findings.retain(|finding| finding.id.split(',').any(|id| new.contains(id)));
            }
            _ => findings.retain(|finding| self.is_new_for_a_while(finding)),
        }
        findings
    }

    /// While the ledger is out of reach the cache remembers, and `unchecked` is repeated only now and then.
    fn is_new_for_a_while(&self, finding: &Finding) -> bool {
        let what = if finding.code == Code::Unchecked { finding.path.as_str() } else { &finding.id };
        let (key, now) = (format!("{:?} {what}", self.identity), Time::now());
        let told =
            self.cache.get("told", key.as_bytes()).is_some_and(|at| now.is_within(at, limits::TOUCH_LASTS));
        if !told {
            self.cache.put("told", key.as_bytes(), &now);
        }
        !told
    }
}
