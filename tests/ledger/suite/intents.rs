//! Intents and the log.

use super::*;

cases! {
    fn declaring_reports_overlapping_intents_and_locks(w) {
        let [ana, bo, cy] = w.join(["ana", "bo", "cy"]);
        w.ask(&ana, declare("Pool", "src/a.py:Pool docs"));
        w.ask(&ana, lock("src/b.py:f"));
        w.ask(&cy, Declare { review: true, ..declare("Read", "src") });
        assert!(w.ask(&bo, declare("Apart", "src/a.py:Lake docs2")).overlaps.is_empty());
        let declared = w.ask(&bo, declare("Near", "src docs/x.md"));
        assert_eq!(declared.overlaps.len(), 1);
        assert_eq!(declared.overlaps[0].symbols, symbols("docs/x.md src/a.py:Pool"));
        assert_eq!(declared.locks[0].reason.as_deref(), Some("Pool"));
    }

    fn an_intent_is_active_from_its_first_edit_and_stale_with_its_owner(w) {
        let [ana] = w.join(["ana"]);
        let state = || w.ledger_overview().intents[0].state;
        w.ask(&ana, declare("Pool", "a.py:Pool"));
        w.ask(&ana, edited("b.py:f"));
        assert_eq!(state(), IntentState::Declared);
        w.ask(&ana, edited("a.py:Pool"));
        assert_eq!(state(), IntentState::Active);
        w.pass(15);
        assert_eq!(state(), IntentState::Stale);
        w.ask(&ana, Finish::default());
        assert_eq!(w.events(), ["ana declared", "ana started", "ana completed"]);
        assert_eq!(w.error(&ana, Finish::default()).code, NoIntent);
    }

    fn finishing_releases_all_but_the_locks_of_another_intent(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        let first = w.ask(&ana, declare("One", "a.py")).intent.id;
        assert_eq!(w.ask(&ana, declare("One", "c.py")).intent.id, first);
        w.ask(&ana, declare("Two", "b.py"));
        w.ask(&ana, lock("a.py:f b.py:f z.py"));
        assert_eq!(w.error(&bo, Finish { intent: Some(first), ..Finish::default() }).code, NotAllowed);
        let finished = w.ask(&ana, Finish { abandon: true, ..Finish::default() });
        assert_eq!((finished.intent.state, finished.released.len()), (IntentState::Abandoned, 2));
        assert_eq!(w.held(), ["ana a.py:f"]);
    }

    fn the_log_is_read_in_pages_from_either_end(w) {
        let [ana] = w.join(["ana"]);
        for n in 0..20 {
            w.ask(&ana, lock(&format!("a.py:f{n}")));
        }
        let ids = |after, before| {
            let entries = w.ask(&ana, ReadLog(Page { after, before, limit: Some(2) }));
            entries.iter().map(|entry| entry.id).collect::<Vec<_>>()
        };
        assert_eq!([ids(None, None), ids(Some(15), None), ids(None, Some(3))], [[19, 20], [16, 17], [1, 2]]);
        assert!(ids(Some(20), None).is_empty() && ids(Some(9), Some(3)).is_empty());
    }
}
