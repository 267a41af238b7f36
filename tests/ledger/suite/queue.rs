//! Waiting for a lock.

use super::*;

fn waits(w: &World, caller: &Caller, symbols: &str) -> bool {
    matches!(w.ask(caller, queue(symbols)), QueueResult::Waiting(_))
}

cases! {
    fn waiters_are_served_in_order_with_the_last_holders_summary(w) {
        let [ana, bo, cy] = w.join(["ana", "bo", "cy"]);
        w.ask(&ana, lock("a.py:f"));
        for _ in 0..5 {
            assert!(waits(w, &bo, "a.py:f") && waits(w, &cy, "a.py"));
            w.pass(1);
        }
        let inspection = w.ask(&ana, Inspect(symbol("a.py:f")));
        assert_eq!(inspection.queue.iter().map(|waiter| &waiter.who).collect::<Vec<_>>(), ["bo", "cy"]);
        w.ask(&ana, Release { summary: Some("now async".into()), ..release("a.py:f") });
        assert_eq!(w.held(), ["bo a.py:f"]);
        let QueueResult::Granted(granted) = w.ask(&bo, queue("a.py:f")) else { panic!("not granted") };
        assert_eq!((granted.previous[0].summary.as_deref(), &*granted.previous[0].lane), (Some("now async"), "fix/ana"));
        assert_eq!(granted.locks[0].expires, START + minutes(35));
        assert!(w.inbox(&bo).is_empty() && waits(w, &cy, "a.py"));
    }

    fn nobody_jumps_the_queue_but_the_holder_that_it_waits_for(w) {
        let [ana, bo, cy] = w.join(["ana", "bo", "cy"]);
        w.ask(&ana, lock("a.py:f"));
        assert!(waits(w, &bo, "a.py"));
        assert!(w.error(&cy, lock("a.py:g")).message.starts_with("bo is next"));
        w.ask(&ana, lock("a.py:g"));
        w.ask(&bo, LeaveQueue::default());
        w.ask(&cy, lock("a.py:h"));
    }

    fn a_dead_waiter_is_skipped_even_after_it_was_handed_the_lock(w) {
        let [ana, bo, cy] = w.join(["ana", "bo", "cy"]);
        w.ask(&ana, lock("a.py"));
        assert!(waits(w, &bo, "a.py") && waits(w, &cy, "a.py"));
        w.ask(&ana, Release { summary: Some("now async".into()), ..release("a.py") });
        w.pass(2);
        assert!(waits(w, &cy, "a.py"));
        w.pass(1);
        assert_eq!(w.held(), ["cy a.py"]);
        assert_eq!(w.inbox(&cy), ["You now hold `a.py`. ana's lock on `a.py` (fix/ana) was released: \"now async\"."]);
    }

    fn one_who_queues_behind_a_dead_waiters_lock_hears_of_the_real_holder(w) {
        let [ana, bo, cy] = w.join(["ana", "bo", "cy"]);
        w.ask(&ana, lock("a.py"));
        assert!(waits(w, &bo, "a.py:f a.py:g"));
        w.ask(&ana, release("a.py"));
        assert!(waits(w, &cy, "a.py"));
        w.ask(&bo, EndSession);
        assert_eq!(w.inbox(&cy), ["You now hold `a.py`. ana's lock on `a.py` (fix/ana) was released."]);
    }

    fn a_wait_outlasts_a_silence_but_not_its_session(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        w.ask(&ana, lock("a.py"));
        let again = Queue { began: Some(w.reply(&bo, queue("a.py")).cursor), ..queue("a.py") };
        w.pass(20);
        assert!(matches!(w.ask(&bo, again.clone()), QueueResult::Waiting(_)));
        w.ask(&bo, EndSession);
        w.ask(&ana, release("a.py"));
        assert_eq!((w.error(&bo, again).code, w.held()), (NotAllowed, vec![]));

        w.ask(&ana, lock("a.py"));
        let resumed = Queue { began: Some(w.reply(&bo, queue("a.py")).cursor), ..queue("a.py") };
        assert!(matches!(w.ask(&bo, resumed), QueueResult::Waiting(_)));
    }

    fn an_expired_lock_passes_to_its_waiter_with_nothing_running(w) {
        let [ana, bo, cy] = w.join(["ana", "bo", "cy"]);
        w.ask(&ana, TakeLock { ttl: Some(minutes(2)), ..lock("a.py") });
        assert_eq!(w.reply(&bo, queue("a.py")).due, Some(START + minutes(2)));
        w.pass(2);
        assert_eq!(w.held(), ["bo a.py"]);
        assert_eq!(w.error(&cy, lock("a.py")).code, LockConflict);
        assert_one(w.inbox(&bo), &["You now hold `a.py`", "expired"]);
    }

    fn a_lock_that_ends_as_the_clock_creeps_back_passes_to_its_waiter(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        w.ask(&ana, lock("a.py"));
        w.pass(-1);
        assert!(waits(w, &bo, "a.py"));
        w.pass(-1);
        assert_eq!(w.held(), ["bo a.py"]);
    }

    fn a_cycle_is_refused_at_once(w) {
        let [ana, bo, cy] = w.join(["ana", "bo", "cy"]);
        for (caller, file) in [(&ana, "a.py"), (&bo, "b.py"), (&cy, "c.py")] {
            w.ask(caller, lock(file));
        }
        assert!(waits(w, &ana, "b.py") && waits(w, &bo, "c.py"));
        assert_eq!(w.error(&cy, queue("a.py")).code, Deadlock);
        assert_eq!(w.ledger_overview().queue.len(), 2);
    }

    fn the_order_of_the_queue_gives_way_before_it_closes_a_cycle(w) {
        let [ana, bo, cy] = w.join(["ana", "bo", "cy"]);
        w.ask(&ana, lock("a.py"));
        w.ask(&cy, lock("c.py"));
        assert!(waits(w, &bo, "a.py b.py") && waits(w, &cy, "b.py") && waits(w, &ana, "c.py"));
        assert_eq!(w.held(), ["ana a.py", "cy b.py", "cy c.py"]);
    }

    fn a_poll_that_changes_nothing_wakes_nobody(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        w.ask(&ana, lock("a.py"));
        assert_eq!(w.reply(&bo, queue("a.py")).cursor, w.reply(&bo, queue("a.py")).cursor);
    }

    fn tell_me_when_free_tells_once_and_takes_nothing(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        w.ask(&ana, lock("a.py:f"));
        w.ask(&bo, TellWhenFree(symbol("a.py:f")));
        for _ in 0..2 {
            w.ask(&ana, lock("a.py:f"));
            w.ask(&ana, Release { summary: Some("yours".into()), ..release("a.py:f") });
        }
        assert_one(w.inbox(&bo), &["`a.py:f` is free", "\"yours\""]);
        assert!(w.held().is_empty());
    }
}
