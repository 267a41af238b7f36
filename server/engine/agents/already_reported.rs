//! The findings that an agent has not heard yet.

use std::collections::BTreeSet;

use crate::engine::{Engine, Scope};
use crate::model::ledger::FilterUnreported;
use crate::model::{Code, Finding, RepoPath, Time, limits};

impl Engine {
    /// The warnings that git and the ledger alone give. After an edit, finding broken uses takes far longer.
    pub fn quick_warnings(&self, paths: &[RepoPath]) -> Vec<Finding> {
        self.warnings_in(Scope::files(paths.to_vec()).without_cross_file())
    }

    /// Keeps the findings that I have not been told since their facts changed, the strongest first.
    pub fn filter_unreported(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.sort_by_key(|finding| (std::cmp::Reverse(finding.severity), finding.code));
        if findings.is_empty() {
            return findings;
        }
        let report_epoch = self.report_epoch();
        let ids_of =
            |it: &Finding| it.id.split(',').map(|id| format!("{id}{report_epoch}")).collect::<Vec<_>>();
        match self
            .ask(FilterUnreported(findings.iter().flat_map(ids_of).take(limits::REQUEST_ITEMS_MAX).collect()))
        {
            Ok(reply) => {
                let new = BTreeSet::from_iter(reply.answer);
                findings.retain(|finding| ids_of(finding).iter().any(|id| new.contains(id)));
            }
            Err(_) => {
                let occasion = format!("{report_epoch} {}", self.begin_outage().0);
                findings.retain(|finding| self.is_new_for_a_while(finding, &occasion));
            }
        }
        findings
    }

    /// From now on every finding is new to me again.
    pub fn reset_reported(&self) {
        self.state("report-epoch").put(self.caller().key, &format!("-{}", Time::now().0));
    }

    /// Sets what I am told apart from what I have forgotten.
    fn report_epoch(&self) -> String {
        self.state("report-epoch").get(self.caller().key).unwrap_or_default()
    }

    /// Call it when the ledger has answered, so that a team server's next outage is news again.
    pub fn end_outage(&self) {
        if self.has_team() && self.known_outage().is_some() {
            self.state("outage").put(b"", &None::<Time>);
        }
    }

    /// When the ledger was first missed.
    fn begin_outage(&self) -> Time {
        self.known_outage().unwrap_or_else(|| {
            let now = Time::now();
            self.state("outage").put(b"", &Some(now));
            now
        })
    }

    fn known_outage(&self) -> Option<Time> {
        self.state("outage").get(b"")?
    }

    /// While the ledger is out of reach this clone remembers, and `unchecked` is repeated only now and then.
    fn is_new_for_a_while(&self, finding: &Finding, occasion: &str) -> bool {
        let what = if finding.code == Code::Unchecked { finding.path.as_str() } else { &finding.id };
        let (key, now) = (format!("{:?} {occasion} {what}", self.identity), Time::now());
        let told =
            self.state("reported").get(&key).is_some_and(|at| now.is_within(at, limits::RECENT_EDIT_LASTS));
        if !told {
            self.state("reported").put(key, &now);
        }
        !told
    }
}
