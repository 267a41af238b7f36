//! Shows a dismissed finding again.

use crate::engine::Engine;
use crate::model::Result;
use crate::model::ledger::{Dismiss, Undismiss};

impl Engine {
    /// It sends only what the ledger holds already, so a team server learns of no path through it.
    pub fn undismiss(&self, dismissal: &Dismiss) -> Result<()> {
        let state = self.ledger_state(std::slice::from_ref(&dismissal.path))?;
        if state.files.dismissed.contains(&dismissal.id) {
            self.ask(Undismiss(dismissal.clone()))?;
        }
        Ok(())
    }
}
