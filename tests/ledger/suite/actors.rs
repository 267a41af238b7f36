//! Names, presence and sessions.

use super::*;

cases! {
    fn a_git_user_is_one_actor_per_worktree(w) {
        assert_eq!(w.ask(&person("mara", "main"), Heartbeat).name, "mara");
        assert_eq!(w.ask(&person("mara", "leak"), Heartbeat).name, "mara@fix-leak");
        assert_eq!(w.ask(&person("mara", "main"), Heartbeat).name, "mara");
        assert_eq!(w.ask(&person("Ana \x1b Núñez", "main"), Heartbeat).name, "Ana-Núñez");
    }

    fn sessions_get_distinct_short_names_that_a_read_foretells(w) {
        let mut names = std::collections::BTreeSet::new();
        for session in 0..120 {
            let caller = agent(&session.to_string());
            let foretold = w.reply(&caller, Who).me;
            assert_eq!(w.ask(&caller, Heartbeat).name, foretold);
            assert!(foretold.starts_with("claude-") && foretold.len() < 20 && names.insert(foretold));
        }
    }

    fn presence_goes_from_online_through_away_to_offline(w) {
        let [ana] = w.join(["ana"]);
        let seen = || w.ledger_overview().actors.into_iter().find(|actor| actor.name == "ana").unwrap();
        w.ask(&ana, SetAway { away: true, message: Some("lunch".into()) });
        w.pass(14);
        assert_eq!((seen().presence, seen().away.as_deref()), (Presence::Away, Some("lunch")));
        w.pass(1);
        assert_eq!(seen().presence, Presence::Offline);
        w.ask(&ana, Heartbeat);
        assert_eq!((seen().presence, seen().away), (Presence::Online, None));
    }

    fn an_ended_session_loses_its_sub_agents_locks_and_leaves_its_name_and_inbox(w) {
        let [ana] = w.join(["ana"]);
        let name = w.reply(&agent("old"), lock("a.py:f")).me;
        w.ask(&sub_agent("old", "child"), lock("b.py"));
        w.ask(&ana, say(to(&name), "still there?"));
        assert_eq!(w.error(&agent("new"), TakeName { name: name.clone() }).code, NameTaken);
        assert_eq!(w.ask(&agent("old"), EndSession).len(), 2);
        assert!(w.held().is_empty());
        assert_eq!(w.ask(&agent("new"), TakeName { name: name.clone() }).presence, Presence::Online);
        assert_eq!(w.inbox(&agent("new")), ["still there?"]);
        assert_ne!(w.ask(&agent("old"), Heartbeat).name, name);
    }

    fn an_agent_cannot_take_the_name_of_a_person_at_lunch(w) {
        w.join(["ana"]);
        w.pass(20);
        assert_eq!(w.error(&agent("s"), TakeName { name: "ana".into() }).code, NameTaken);
    }

    fn on_a_team_nobody_acts_under_another_owners_name(w) {
        let owned = |owner: &str, caller| Caller { owner: Some(owner.into()), ..caller };
        assert_eq!(w.ask(&owned("bo", named("ana")), Heartbeat).name, "bo/ana");
        assert_eq!(w.ask(&owned("ana", person("root", "main")), lock("a.py")).locks[0].who, "ana");
        assert_eq!(w.ask(&owned("bo", person("root", "main")), Heartbeat).name, "bo");
        assert!(w.ask(&owned("bo", named("x")), EndWorktrees(vec!["main".into()])).is_empty());
    }

    fn a_note_ties_a_call_to_the_announced_sub_agent_for_a_while(w) {
        let recall = || w.ask(&agent("s"), LookUpCaller { key: "call 1".into() });
        w.ask(&sub_agent("s", "child"), RecordCaller { key: "call 1".into() });
        assert_eq!(recall(), Some(sub_agent("s", "child")));
        w.pass(6);
        assert_eq!(recall(), None);
    }

    fn a_holder_that_the_host_hides_might_be_me(w) {
        let shell = w.reply(&Caller { ambiguous: true, ..agent("shell") }, lock("a.py:f")).me;
        assert_eq!(w.files(&agent("hooked"), "a.py").relation(&shell), Relation::MaybeMine);
        assert_eq!(w.files(&named("ana"), "a.py").relation(&shell), Relation::Theirs);
    }

    fn mutes_dismissals_and_what_was_told_belong_to_one_actor(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        w.ask(&ana, Mute { add: vec!["bot/*".into(), "docs/**".into()], remove: vec![] });
        w.ask(&ana, Mute { add: vec![], remove: vec!["docs/**".into()] });
        assert_eq!(w.error(&ana, Mute { add: vec!["a[".into()], remove: vec![] }).code, BadInput);
        w.ask(&ana, Dismiss { path: symbol("a.py").path, id: "f1".into() });
        let (mine, theirs) = (w.files(&ana, "a.py"), w.files(&bo, "a.py"));
        assert!(mine.mutes == ["bot/*"] && mine.dismissed.contains("f1"));
        assert!(theirs.mutes.is_empty() && theirs.dismissed.is_empty());
    }

    fn nobody_goes_by_the_name_on_notices(w) {
        assert_eq!(w.error(&named("elbow"), Heartbeat).code, NameTaken);
        assert_eq!(w.error(&agent("s"), TakeName { name: "Elbow".into() }).code, NameTaken);
        assert_eq!(w.ask(&person("elbow", "main"), Heartbeat).name, "elbow@fix-main");
    }
}
