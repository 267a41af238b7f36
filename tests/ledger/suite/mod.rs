//! What every store must do. To add a store, add a line to `cases!`.

/// Runs each function as a test on each store.
macro_rules! cases {
    ($(fn $name:ident($world:ident) $body:block)+) => {
        $(mod $name {
            use super::*;

            fn case($world: &World) $body

            #[test]
            fn in_memory() {
                case(&World::memory());
            }

            #[test]
            fn on_sqlite() {
                case(&World::sqlite());
            }

            #[cfg(unix)]
            #[test]
            fn on_postgres() {
                case(&World::postgres());
            }

            #[test]
            fn over_http() {
                case(&World::http());
            }
        })+
    };
}

mod actors;
mod contracts;
mod intents;
mod lanes;
mod locks;
mod messages;
mod queue;
mod store;

use elbow::model::ErrorCode::*;
use elbow::model::ledger::*;
use elbow::model::limits;

use crate::world::*;

#[track_caller]
fn assert_one(texts: Vec<String>, parts: &[&str]) {
    assert!(
        texts.len() == 1 && parts.iter().all(|part| texts[0].contains(part)),
        "{texts:?} lacks {parts:?}"
    );
}
