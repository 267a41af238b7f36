//! Converts between this machine's clock and a team server's, which may be hours apart.

use crate::engine::Engine;
use crate::engine::assess::input::Skew;
use crate::model::{Time, limits};

impl Engine {
    /// A moment of this machine's, as the ledger's clock has it.
    pub fn ledger_time(&self, time: Time) -> Time {
        self.skew().to_ledger(time)
    }

    /// The present, to hold the ledger's last answer against.
    pub fn ledger_now(&self) -> Time {
        self.notices.lock().now.unwrap_or_else(Time::now)
    }

    /// The skew, given a reply's `now`. It does not follow the network's delay: my lane would be sent
    /// anew each time, and two teammates could each find that they were first.
    pub(crate) fn measure_skew(&self, ledger_now: Time) -> Skew {
        let (known, now) = (self.skew(), Time::now());
        let error = known.to_ledger(now).0.abs_diff(ledger_now.0);
        if u128::from(error) <= limits::SKEW_STEP.as_millis() || !self.has_team() {
            return known;
        }
        let measured = Skew(ledger_now.0.saturating_sub(now.0));
        self.state("skew").put(b"", &measured);
        measured
    }

    /// As it was last measured.
    pub(crate) fn skew(&self) -> Skew {
        if self.has_team() { self.state("skew").get(b"").unwrap_or_default() } else { Skew::default() }
    }
}
