//! Locks and their leases.

use super::*;

cases! {
    fn a_lock_on_a_folder_covers_all_that_is_or_will_be_in_it(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        w.ask(&ana, lock("app/db"));
        for inside_or_around in ["app/db/new.sql", "app/db/deep/a.py:f", "app"] {
            assert_eq!(w.error(&bo, lock(inside_or_around)).code, LockConflict, "{inside_or_around}");
        }
        w.ask(&bo, lock("app/db2/a.py:f app/db.py"));
        assert_eq!(w.error(&ana, lock("app/db2")).code, LockConflict);
        assert_eq!(w.files(&bo, "app/db/new.sql").locks.len(), 1);
        w.pass(29);
        w.ask(&ana, edited("app/db/new.sql"));
        w.pass(29);
        assert_eq!(w.held(), ["ana app/db"]);
    }

    fn nested_locks_conflict_in_either_order_and_siblings_do_not(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        for (outer, inner) in [("a.py:Pool", "a.py:Pool.get"), ("a.rs", "a.rs:Pool::get"), ("a.py:f", "a.py:f")] {
            for (first, second) in [(outer, inner), (inner, outer)] {
                w.ask(&ana, lock(first));
                assert_eq!(w.error(&bo, lock(second)).code, LockConflict);
                w.ask(&ana, release(first));
            }
        }
        w.ask(&ana, lock("a.py:Pool.get"));
        assert_eq!(w.ask(&bo, lock("a.py:Pool.get_all a.py:PoolSize b.py:Pool")).locks.len(), 3);
    }

    fn one_taken_symbol_refuses_all_and_says_who_why_and_what_to_do(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        w.ask(&ana, TakeLock { reason: Some("fix \"tax\"\x1b".into()), ..lock("a.py:g") });
        w.pass(4);
        let error = w.error(&bo, lock("a.py:f a.py:g a.py:h"));
        assert_eq!(error.message, "ana locked `a.py:g` 4 min ago: \"fix 'tax'\u{fffd}\" (fix/ana, 26 min left)");
        assert!(error.hint.unwrap().contains("elbow lock a.py:f a.py:g a.py:h --wait 5m"));
        assert_eq!(w.held(), ["ana a.py:g"]);
    }

    fn only_edits_of_its_file_renew_a_lease_and_the_loser_is_told(w) {
        let [ana] = w.join(["ana"]);
        w.ask(&ana, lock("a.py:f b.py:f"));
        w.pass(20);
        w.ask(&ana, edited("a.py:other"));
        w.pass(10);
        assert_eq!(w.held(), ["ana a.py:f"]);
        assert_eq!(w.reply(&ana, Who).unread, 1);
        assert_one(w.inbox(&ana), &["lost your lock on `b.py:f`"]);
        w.pass(20);
        w.ask(&ana, edited("a.py:f"));
        assert!(w.held().is_empty());
    }

    fn a_clock_jump_either_way_ends_a_lease_for_good(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        for jump in [600, -600] {
            w.ask(&ana, lock("a.py:f"));
            w.pass(jump);
            w.ask(&bo, lock("a.py"));
            w.ask(&bo, release("a.py"));
            w.pass(-jump);
            assert!(w.held().is_empty());
            assert_one(w.inbox(&ana), &["lost"]);
        }
    }

    fn only_force_frees_anothers_lock_and_it_tells_and_logs(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        w.ask(&ana, lock("a.py:f"));
        assert_eq!(w.error(&bo, release("a.py:f")).code, NotHolder);
        assert!(w.ask(&bo, Release { all: true, ..Release::default() }).is_empty());
        w.ask(&bo, Release { force: true, summary: Some("stuck".into()), ..release("a.py:f") });
        assert_one(w.inbox(&ana), &["bo released it by force: \"stuck\""]);
        assert_eq!(w.events(), ["ana locked", "bo forced"]);
        assert_one(w.reply(&ana, release("a.py:f")).warnings, &["no lock"]);
    }

    fn a_parents_lock_never_blocks_its_sub_agents_who_block_each_other(w) {
        let parent = w.reply(&agent("s"), lock("a.py")).me;
        w.ask(&sub_agent("s", "one"), lock("a.py:f"));
        assert_eq!(w.error(&sub_agent("s", "two"), lock("a.py:f")).code, LockConflict);
        assert_eq!(w.files(&sub_agent("s", "two"), "a.py").relation(&parent), Relation::Parents);
        w.ask(&agent("s"), lock("a.py"));
    }

    fn a_lock_covers_both_names_after_a_rename_or_a_move(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        let renamed = |from, to| Renamed { worktree: "ana".into(), from: symbol(from), to: symbol(to) };
        w.ask(&ana, lock("a.py:Pool.get"));
        w.ask(&bo, lock("c.py"));
        w.ask(&ana, renamed("a.py:Pool", "a.py:Lake"));
        w.ask(&ana, renamed("a.py", "b.py"));
        for name in ["a.py:Pool.get", "a.py:Lake.get", "b.py:Pool.get", "b.py:Lake.get"] {
            assert_eq!(w.error(&bo, lock(name)).code, LockConflict, "{name}");
        }
        assert_one(w.reply(&ana, renamed("a.py:Pool.get", "c.py:get")).warnings, &["bo has locked"]);
        w.ask(&ana, release("a.py:Lake.get"));
        assert_eq!(w.held(), ["bo c.py"]);
    }

    fn renewing_keeps_what_others_had_changed_at_the_grant(w) {
        let [ana] = w.join(["ana"]);
        for hash in [u64::MAX, 2] {
            let already_changed = [(symbol("a.py:f"), [("bo".to_owned(), hash)].into())].into();
            w.ask(&ana, TakeLock { already_changed, ..lock("a.py:f") });
        }
        assert_eq!(w.files(&ana, "a.py").locks[0].already_changed["bo"], u64::MAX);
    }

    fn locks_end_with_their_worktree(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        w.ask(&ana, lock("a.py"));
        w.ask(&bo, lock("b.py"));
        w.ask(&bo, EndWorktrees(vec!["ana".into()]));
        assert_eq!(w.held(), ["bo b.py"]);
    }

    fn a_touch_fades_and_the_read_says_when(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        w.ask(&ana, edited("a.py:f"));
        let files = w.files(&bo, "a.py");
        assert_eq!((files.recent_edits[0].who.as_str(), files.expires), ("ana", Some(START + limits::RECENT_EDIT_LASTS)));
        w.pass(10);
        assert!(w.files(&bo, "a.py").recent_edits.is_empty());
    }

    fn input_past_a_limit_is_refused_whole(w) {
        let [ana] = w.join(["ana"]);
        let many = (0..=limits::REQUEST_ITEMS_MAX).map(|n| format!("a.py:f{n} ")).collect::<String>();
        assert_eq!(w.error(&ana, lock(&many)).code, LimitExceeded);
        assert_eq!(w.error(&ana, TakeLock { ttl: Some(minutes(1_441)), ..lock("a.py") }).code, LimitExceeded);
        assert_eq!(w.error(&ana, TakeLock { reason: Some("é".repeat(8_001)), ..lock("a.py") }).code, LimitExceeded);
        assert_eq!(w.error(&named(&"n".repeat(65)), lock("a.py")).code, LimitExceeded);
        assert_eq!(w.error(&ana, lock("")).code, BadInput);
        assert!(w.held().is_empty());
    }
}
