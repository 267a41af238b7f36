//! The overview's nodes for the landing plan.

use super::{CHILDREN_SHOWN, Tree, node};
use crate::engine::{Plan, Step};
use crate::lsp::extensions::Node;
use crate::model::{Finding, words};

impl Tree<'_> {
    /// A plan of one lane says nothing that the lane's own node does not.
    pub(super) fn plan(&self, plan: &Plan) -> Vec<Node> {
        let steps = plan.order.iter().zip(1..).filter(|_| plan.order.len() > 1);
        steps.map(|(step, number)| self.step(step, number)).collect()
    }

    fn step(&self, step: &Step, number: usize) -> Node {
        let fix = |finding: &Finding| Node {
            tooltip: Some(words::plain(&finding.message).into()),
            location: self.place(&finding.symbol),
            ..node(
                "conflict",
                finding.symbol.short(),
                &format!("{} with {}", finding.code.as_str(), finding.lane),
            )
        };
        Node {
            children: step.fix.iter().take(CHILDREN_SHOWN).map(fix).collect(),
            ..node("lane", &format!("{number}. {}", step.lane), &step.describe())
        }
    }
}
