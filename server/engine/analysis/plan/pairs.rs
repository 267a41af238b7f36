//! Collisions by pair of lanes, each with who was first and the next step, for someone who watches them all.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::engine::analysis::{Collision, LaneOverview};
use crate::model::{Code, Severity};

#[derive(Serialize)]
pub struct Pair {
    /// In the order in which they are to land.
    pub lanes: [String; 2],
    /// The lane whose work began earlier. `None` if the other side is a trunk.
    pub first: Option<String>,
    pub next: String,
    /// The strongest first.
    pub places: Vec<Collision>,
}

impl LaneOverview {
    /// The pairs with warnings come first.
    pub fn pairs(&self) -> Vec<Pair> {
        let started = |name: &String| {
            self.lanes.iter().find(|it| it.name == *name && !it.files.is_empty()).map(|it| it.started_at)
        };
        let mut grouped: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for collision in &self.collisions {
            let mut lanes = collision.lanes.clone();
            // A trunk is in no plan and has no start, so it sorts first.
            lanes.sort_by_key(|it| {
                (self.plan.order.iter().position(|step| step.lane == *it), started(it), it.clone())
            });
            grouped.entry(lanes).or_default().push(collision.clone());
        }
        let pair = |(lanes, mut places): ([String; 2], Vec<Collision>)| {
            places.sort_by_key(|it| (Reverse(it.severity), it.code));
            let starts = lanes.iter().map(|name| Some((started(name)?, name))).collect::<Option<Vec<_>>>();
            let first = starts.and_then(|it| it.into_iter().min_by_key(|it| it.0)).map(|it| it.1.clone());
            Pair { next: next(&lanes, first.is_none(), &places[0]), first, lanes, places }
        };
        let mut pairs: Vec<_> = grouped.into_iter().map(pair).collect();
        pairs.sort_by_key(|pair| Reverse(pair.places[0].severity));
        pairs
    }
}

fn next([earlier, later]: &[String; 2], is_with_trunk: bool, strongest: &Collision) -> String {
    let [one, other] = &strongest.lanes;
    let fix = match strongest.code {
        Code::Locked => return format!("{one} waits for the lock that is held in {other}, or asks for it."),
        Code::Contract => return format!("{one} and {other} settle it in the contract's thread."),
        Code::WillConflict => "resolves the conflict",
        _ if strongest.severity < Severity::Warning => {
            return "Git merges these. A trial shows whether they work together.".to_owned();
        }
        Code::StaleUse => "makes the uses fit the changed definition",
        Code::FailsTogether => "fixes what the trial showed",
        _ => "takes another name or number",
    };
    if is_with_trunk {
        format!("{later} rebases onto {earlier} and {fix}.")
    } else {
        format!("Land {earlier}. Then {later} rebases and {fix}.")
    }
}
