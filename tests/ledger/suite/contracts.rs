//! Contracts, their comparison and the verdicts.

use super::*;

/// Ana changes a column that Bo relies on. Both inboxes are then emptied.
fn collide(w: &World) -> (Caller, Caller, IntentId) {
    let [ana, bo] = w.join(["ana", "bo"]);
    w.ask(&bo, write(item("relies", "table:messages")));
    let thread = w.ask(&ana, write(shaped("change", "table:messages.reply_to", "bigint"))).intent.id;
    for owner in [&ana, &bo] {
        assert_one(
            w.inbox(owner),
            &["ana changes `table:messages.reply_to`", "bo relies on `table:messages`"],
        );
    }
    (ana, bo, thread)
}

fn open(w: &World) -> Vec<(String, Option<Verdict>)> {
    w.ledger_overview().reviews.into_iter().map(|review| (review.who, review.verdict)).collect()
}

fn found(w: &World, pattern: &str) -> Vec<String> {
    let hits = w.ask(&named("reader"), SearchItems { pattern: pattern.into(), symbol: None });
    hits.items.iter().map(|item| format!("{} {}", item.name, item.state)).collect()
}

cases! {
    fn only_breaking_ops_alarm_those_who_rely_whoever_writes_first(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        for op in Op::WORDS {
            let (early, late) = (format!("env:{op}"), format!("event:{op}"));
            w.ask(&bo, write(item("relies", &early)));
            w.ask(&ana, write(item(op, &early)));
            w.ask(&ana, write(item(op, &late)));
            w.ask(&bo, write(item("relies", &late)));
            let told = if matches!(*op, "add" | "extend") { 0 } else { 2 };
            assert_eq!((w.inbox(&ana).len(), w.inbox(&bo).len()), (told, told), "{op}");
        }
    }

    fn two_spellings_of_one_symbol_are_one_thing(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        let resolved = NewItem { symbol: Some(symbol("app/models.py:User")), ..item("remove", "py:app.models.User") };
        w.ask(&ana, write(resolved));
        assert_eq!(w.ask(&ana, write(item("remove", "app/models.py:User"))).intent.revision, 1);
        assert_eq!(w.ask(&bo, write(item("relies", "app/models.py:User.save"))).collisions.len(), 1);
        for pattern in ["py:app.models.User", "py:app.*", "app.models.U*", "app/models.py:User", "app/*"] {
            assert!(found(w, pattern).contains(&"py:app.models.User planned".to_owned()), "{pattern}");
        }
        let files = w.files(&bo, "app/models.py");
        let removed = files.items.iter().find(|item| item.breaks()).unwrap();
        assert_eq!((files.items.len(), files.my_review(removed).unwrap().verdict), (2, None));
    }

    fn endpoints_and_tables_meet_however_they_are_spelt(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        w.ask(&bo, write(item("relies", "endpoint:GET /v1/users/{id}")));
        w.ask(&bo, write(item("relies", "table:messages.reply_to")));
        let meets = |name: &str| {
            let written = w.ask(&ana, write(item("remove", name)));
            assert_eq!(written.items[0].name.to_string(), name);
            w.ask(&ana, Finish::default());
            !written.collisions.is_empty()
        };
        for same in ["GET /v1/users/:id", "get  /v1/users/{userId}", "GET /v1/users/<int:id>/", "/v1/users/[id]"] {
            assert!(meets(&format!("endpoint:{same}")), "{same}");
        }
        for other in ["PUT /v1/users/{id}", "/v1/users", "GET /v1/users/me", "GET /v1/users/{id}:ban", "/"] {
            assert!(!meets(&format!("endpoint:{other}")), "{other}");
        }
        assert!(meets("table:Messages") && !meets("table:Messages.Id"));
    }

    fn two_who_provide_one_name_are_told_once_and_either_may_reply(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        let mut thread = 0;
        for _ in 0..2 {
            w.ask(&ana, write(item("add", "endpoint:POST /v1/a")));
            thread = w.ask(&bo, write(item("add", "endpoint:POST /v1/a"))).intent.id;
        }
        w.ask(&bo, write(item("add", "endpoint:POST /v1/a.json")));
        assert_eq!((w.inbox(&ana).len(), w.inbox(&bo).len()), (1, 1));
        w.ask(&bo, judge(thread, Verdict::Duplicate));
        assert_eq!(w.inbox(&ana), ["duplicate"]);
    }

    fn compatible_holds_until_the_shape_changes(w) {
        let (ana, bo, thread) = collide(w);
        let seen = Some(w.ask(&bo, judge(thread, Verdict::Compatible)).reviews[0].version);
        let building = Some(ItemState::Building);
        w.ask(&ana, write(shaped("change", "table:messages.reply_to", "bigint\r\n")));
        w.ask(&ana, write(NewItem { state: building, ..item("change", "table:messages.reply_to") }));
        assert!(open(w).is_empty() && w.inbox(&bo).is_empty() && w.ask(&bo, TakeUnanswered).is_empty());
        let written = w.ask(&ana, write(shaped("change", "table:messages.reply_to", "uuid")));
        assert_eq!(written.items[0].previous_shape.as_deref(), Some("bigint"));
        assert_one(w.inbox(&bo), &["uuid"]);
        assert_eq!(w.error(&bo, GiveVerdict { seen, ..judge(thread, Verdict::Compatible) }).code, NotAllowed);
        assert_eq!(open(w), [("bo".into(), None)]);
    }

    fn a_mention_asks_once_and_depends_on_joins_my_contract(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        let mention = || WriteItems { mentions: vec!["bo".into()], ..write(shaped("add", "tool:send", "send(to)")) };
        let thread = w.ask(&ana, mention()).intent.id;
        assert!(w.ask(&ana, mention()).asked.is_empty());
        assert_one(w.inbox(&bo), &["ana adds `tool:send`"]);
        w.ask(&bo, judge(thread, Verdict::DependsOn));
        let mine = w.ask(&bo, ShowContract(None)).items;
        assert_eq!((mine[0].side, mine[0].shape.as_deref()), (Side::Relies, Some("send(to)")));
        w.ask(&ana, write(shaped("add", "tool:send", "send(to, text)")));
        assert_one(w.inbox(&bo), &["send(to, text)"]);
        w.ask(&bo, judge(thread, Verdict::Compatible));
        assert_eq!(w.ask(&bo, ShowContract(None)).items[0].shape.as_deref(), Some("send(to, text)"));
    }

    fn a_new_shape_of_what_is_added_asks_those_who_already_rely_on_it(w) {
        let [ana, bo, cy, di] = w.join(["ana", "bo", "cy", "di"]);
        w.ask(&bo, write(item("relies", "a.py:fresh")));
        w.ask(&cy, write(item("relies", "a.py")));
        assert!(w.ask(&ana, write(shaped("add", "a.py:fresh", "def fresh(a)"))).asked.is_empty());
        let reshape = || w.ask(&ana, write(shaped("add", "a.py:fresh", "def fresh(a, b)")));
        reshape();
        w.ask(&di, write(item("relies", "a.py:fresh")));
        reshape();
        assert_one(w.inbox(&bo), &["def fresh(a, b)", "bo relies on"]);
        assert_eq!(open(w), [("bo".into(), None)]);
    }

    fn a_shape_that_is_only_formatted_anew_is_stored_and_asks_nobody(w) {
        let (ana, bo, thread) = collide(w);
        let reshape = |shape| w.ask(&ana, write(shaped("change", "table:messages.reply_to", shape)));
        reshape("def tax(amount, region)");
        w.ask(&bo, judge(thread, Verdict::Compatible));
        for shape in ["def tax(amount,  region):", "def tax(\n    amount,\n    region,\n)"] {
            assert_eq!(reshape(shape).items[0].shape.as_deref(), Some(shape));
            assert!(open(w).is_empty());
        }
    }

    fn an_op_on_what_i_rely_on_is_pointed_out(w) {
        let [ana] = w.join(["ana"]);
        let reply = w.reply(&ana, write(NewItem { op: Some(Op::Remove), ..item("relies", "env:JOBS") }));
        assert_eq!(reply.answer.items[0].op, None);
        assert_one(reply.warnings, &["if you remove it yourself"]);
    }

    fn a_conflict_stays_open_for_both_until_a_contract_changes(w) {
        let (ana, bo, thread) = collide(w);
        w.ask(&bo, judge(thread, Verdict::Conflicts));
        w.ask(&ana, write(item("add", "env:UNRELATED")));
        for party in [&ana, &bo] {
            assert_eq!(w.files(party, "a.py").reviews[0].verdict, Some(Verdict::Conflicts));
        }
        w.inbox(&bo);
        w.ask(&ana, write(shaped("change", "table:messages.reply_to", "uuid")));
        assert_eq!((open(w), w.inbox(&bo).len()), (vec![("bo".into(), None)], 1));
        w.ask(&bo, judge(thread, Verdict::Conflicts));
        w.ask(&bo, RemoveItems { intent: None, names: vec!["table:messages".into()] });
        assert!(open(w).is_empty());
    }

    fn a_duplicate_stays_open_until_either_intent_ends(w) {
        for ender in 0..2 {
            let (ana, bo, thread) = collide(w);
            w.ask(&bo, judge(thread, Verdict::Duplicate));
            w.ask(&ana, write(shaped("change", "table:messages.reply_to", "uuid")));
            assert_eq!(open(w), [("bo".into(), Some(Verdict::Duplicate))]);
            let parties = [ana, bo];
            w.ask(&parties[ender], Finish::default());
            assert!(open(w).is_empty());
            w.ask(&parties[1 - ender], Finish::default());
            parties.iter().for_each(|party| drop(w.inbox(party)));
        }
    }

    fn a_collision_that_is_gone_awaits_no_verdict(w) {
        let (ana, bo, _) = collide(w);
        w.ask(&ana, write(item("extend", "table:messages.reply_to")));
        assert!(open(w).is_empty() && w.ask(&bo, TakeUnanswered).is_empty());
    }

    fn done_lands_and_tells_and_the_record_stays(w) {
        let (ana, bo, thread) = collide(w);
        assert!(w.files(&bo, "a.py").has_breaking_items);
        assert_eq!(w.ask(&ana, Finish { summary: Some("shipped".into()), ..Finish::default() }).told, ["bo"]);
        assert_one(w.inbox(&bo), &["ana finished `table:messages.reply_to`", "shipped"]);
        assert_eq!(found(w, "table:messages.*"), ["table:messages.reply_to landed"]);
        assert_eq!(w.ask(&bo, ShowContract(Some(thread))).intent.state, IntentState::Done);
        assert!(!w.files(&bo, "a.py").has_breaking_items);
    }

    fn abandoning_tells_and_lands_nothing(w) {
        let (ana, bo, _) = collide(w);
        w.ask(&ana, Finish { abandon: true, ..Finish::default() });
        assert_one(w.inbox(&bo), &["ana abandoned"]);
        assert!(found(w, "table:messages.*").is_empty());
    }

    fn a_message_points_only_at_items_that_exist(w) {
        let (_, bo, thread) = collide(w);
        let about = |name: &str| Say { items: vec![name.into()], ..say(Channel::Thread(thread), "when?") };
        assert_eq!(w.ask(&bo, about("messages.reply_to")).items, ["table:messages.reply_to"]);
        assert!(w.error(&bo, about("table:messages.replyto")).hint.unwrap().contains("reply_to"));
    }

    fn bad_items_are_refused_whole_and_unknown_words_list_the_valid_ones(w) {
        let [ana] = w.join(["ana"]);
        let items = vec![item("add", "env:A"), shaped("add", "env:B", &"x".repeat(8_001))];
        assert_eq!(w.error(&ana, WriteItems { items, ..WriteItems::default() }).code, LimitExceeded);
        assert!(w.ledger_overview().intents.is_empty());
        assert!("tabel:a".parse::<ItemName>().unwrap_err().message.contains("table, endpoint"));
        assert!("ok".parse::<Verdict>().unwrap_err().message.contains("compatible, depends-on, conflicts, duplicate"));
    }
}
