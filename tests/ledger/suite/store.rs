//! Retries, waking, copies and bounds.

use std::sync::Arc;

use elbow::backend::{Backend, Memory};

use super::*;

cases! {
    fn a_retried_request_is_applied_once_and_a_refused_one_stays_refused(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        let send = |id: &str, action: Action| w.backend.send(&Request { id: Some(id.into()), caller: bo.clone(), action });
        assert_eq!(send("1", say(to("ana"), "hi").into()).unwrap(), send("1", say(to("ana"), "hi").into()).unwrap());
        assert_eq!(w.inbox(&ana), ["hi"]);
        w.ask(&ana, lock("a.py"));
        assert!(send("2", lock("a.py").into()).is_err());
        w.ask(&ana, release("a.py"));
        assert!(send("2", lock("a.py").into()).is_err() && w.held().is_empty());
    }

    fn a_receipt_alone_wakes_nobody(w) {
        let [ana] = w.join(["ana"]);
        for id in 0..40 {
            let request = Request { id: Some(id.to_string()), caller: ana.clone(), action: TakeInbox::default().into() };
            assert_eq!(w.backend.send(&request).unwrap().cursor, 1);
        }
    }

    fn a_wait_ends_at_each_write_from_the_very_first(w) {
        assert_eq!(w.backend.wait(0, std::time::Duration::from_millis(5)).unwrap(), 0);
        for cursor in 0..20 {
            std::thread::scope(|scope| {
                let waiter = scope.spawn(|| w.backend.wait(cursor, minutes(60)).unwrap());
                let written = w.reply(&named("ana"), lock(&format!("a.py:f{cursor}"))).cursor;
                assert_eq!((waiter.join().unwrap(), written), (cursor + 1, cursor + 1));
            });
        }
    }

    fn reads_write_nothing(w) {
        w.ask(&named("ana"), lock("a.py"));
        w.pass(60);
        assert!(w.held().is_empty() && w.files(&agent("new"), "a.py").locks.is_empty());
        assert_eq!(w.reply(&named("ana"), PeekInbox::default()).cursor, 1);
    }

    fn a_copy_kept_from_the_changes_answers_as_the_ledger_does(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        let (copy, mut cursor) = (Memory::new(MemoryRecords::new(), Arc::new(|| START)), 0);
        let steps: [(&Caller, Action); 6] = [
            (&ana, lock("a.py:f").into()),
            (&bo, queue("a.py").into()),
            (&ana, write(item("change", "a.py:f")).into()),
            (&bo, write(item("relies", "a.py:f")).into()),
            (&bo, say(to("ana"), "private").into()),
            (&ana, Finish::default().into()),
        ];
        for (caller, action) in steps {
            w.backend.send(&Request { id: None, caller: caller.clone(), action }).unwrap();
            let changes = w.reply(&bo, ChangesAfter(cursor));
            assert_eq!(changes.answer.whole, cursor == 0);
            cursor = changes.cursor;
            copy.absorb(changes.answer);
            let copy: &dyn Backend = &copy;
            assert_eq!(copy.ask(&bo, Overview).unwrap().answer, w.ask(&bo, Overview));
            assert_eq!(copy.ask(&bo, FileState { paths: vec![symbol("a.py").path] }).unwrap().answer, w.files(&bo, "a.py"));
        }
        assert!(copy.records().values().all(|value| !value.contains("private")));
    }
}
