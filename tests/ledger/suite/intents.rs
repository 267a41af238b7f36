//! Intents and the log.

use super::*;

cases! {
    fn declaring_reports_overlapping_intents_and_locks(w) {
        let [ana, bo, cy] = w.join(["ana", "bo", "cy"]);
        w.ask(&ana, declare("Pool", "src/a.py:Pool docs"));
        w.ask(&ana, lock("src/b.py:f"));
        w.ask(&cy, Declare { review: true, ..declare("Read", "src") });
        assert!(w.ask(&agent("s"), declare("Apart", "lib/a.py:Pool docs2")).overlaps.is_empty());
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
        let [ana] = w.join(["ana"]);
        let first = w.ask(&ana, declare("One", "a.py")).intent.id;
        assert_eq!(w.ask(&ana, declare("One", "c.py")).intent.id, first);
        w.ask(&ana, declare("Two", "b.py"));
        w.ask(&ana, lock("a.py:f b.py:f z.py"));
        assert_eq!(w.error(&agent("s"), Finish { intent: Some(first), ..Finish::default() }).code, NotAllowed);
        let finished = w.ask(&ana, Finish { abandon: true, ..Finish::default() });
        assert_eq!((finished.intent.state, finished.released.len()), (IntentState::Abandoned, 2));
        assert_eq!(w.held(), ["ana a.py:f"]);
    }

    fn a_person_may_end_anyones_intent_which_is_logged_and_told(w) {
        let ([lead], agent) = (w.join(["lead"]), agent("s"));
        let intent = w.ask(&agent, declare("Pool", "a.py")).intent;
        w.ask(&agent, lock("a.py:f"));
        w.ask(&lead, Finish { intent: Some(intent.id), abandon: true, ..Finish::default() });
        assert!(w.held().is_empty() && w.ledger_overview().intents.is_empty());
        let entry = w.ask(&lead, ReadLog::default()).pop().unwrap();
        assert_eq!((entry.who.as_str(), entry.event, entry.holder), ("lead", Event::Abandoned, Some(intent.who)));
        assert_one(w.inbox(&agent), &["lead ended your intent 1 as abandoned"]);
    }

    fn a_persons_own_intents_overlap_and_an_agents_do_not(w) {
        for (caller, path, overlaps) in [(named("lead"), "a.py", 1), (agent("s"), "b.py", 0)] {
            w.ask(&caller, declare("One", path));
            assert_eq!(w.ask(&caller, declare("Two", path)).overlaps.len(), overlaps);
        }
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
