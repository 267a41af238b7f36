//! What belongs to a lane: a lead's tasks, messages to it, and attempts.

use super::*;

fn agent_in(lane: &str, session: &str) -> Caller {
    Caller { key: session.into(), kind: ActorKind::Agent, ..person("claude", lane) }
}

/// Opens a task for the lane `fix/{lane}`, and returns the caller that fills it in.
fn task(w: &World, lead: &Caller, lane: &str, description: &str) -> Caller {
    let Caller { lane, worktree, .. } = person("", lane);
    let open =
        OpenTask { lane: lane.clone(), worktree: worktree.clone(), description: Some(description.into()) };
    Caller { lane, worktree, ..named(&w.ask(lead, open).name) }
}

fn attempts(task: Option<&str>, lanes: &str) -> MarkAttempts {
    MarkAttempts { task: task.map(Into::into), lanes: lanes.split(' ').map(Into::into).collect() }
}

cases! {
    fn a_task_waits_with_its_locks_until_an_agent_starts_in_its_lane(w) {
        let [lead] = w.join(["lead"]);
        let tax = task(w, &lead, "a", "Tax");
        w.ask(&tax, declare("Tax", "cart.py"));
        w.ask(&tax, lock("cart.py:tax"));
        let overlaps = w.ask(&task(w, &lead, "b", "Total"), declare("Total", "cart.py:total")).overlaps;
        assert_eq!(overlaps[0].intent.description, "Tax");

        w.pass(600);
        assert!(!w.ask(&agent_in("c", "elsewhere"), TakeOverTask) && !w.ask(&person("bo", "a"), TakeOverTask));
        assert_eq!(w.error(&agent_in("c", "elsewhere"), lock("cart.py:tax")).code, LockConflict);
        let agent = agent_in("a", "s");
        let me = w.reply(&agent, lock("cart.py:tax.inner")).me;
        assert_eq!(w.held(), [format!("{me} cart.py:tax"), format!("{me} cart.py:tax.inner")]);
        assert_one(w.inbox(&agent), &["lead prepared", "\"Tax\"", "You hold `cart.py:tax`"]);
        assert!(w.events().contains(&format!("{me} took-over")));
        assert!(w.ask(&lead, Who).iter().all(|actor| actor.name != tax.name));
        w.pass(31);
        assert!(w.held().is_empty());
        assert_eq!(w.ask(&agent, Finish::default()).intent.description, "Tax");
    }

    fn each_agent_of_a_shared_checkout_takes_one_task(w) {
        let [lead] = w.join(["lead"]);
        for description in ["One", "Two", "One"] {
            w.ask(&task(w, &lead, "a", description), declare(description, "cart.py"));
        }
        let [first, second, third] = ["1", "2", "3"].map(|session| agent_in("a", session));
        let taken = [&first, &first, &second, &third].map(|agent| w.ask(agent, TakeOverTask));
        assert_eq!(taken, [true, false, true, false]);
        assert_eq!(w.ask(&second, Finish::default()).intent.description, "Two");
    }

    fn a_message_to_a_lane_reaches_who_is_there_or_waits_for_its_next_agent(w) {
        let ([lead], first, second) = (w.join(["lead"]), agent_in("a", "1"), agent_in("a", "2"));
        w.ask(&lead, SayToLane { lane: "fix/a".into(), text: "Early".into() });
        assert!(w.inbox(&agent_in("b", "other")).is_empty());
        assert_eq!(w.inbox(&person("bo", "a")), ["Early"]);
        assert_eq!(w.inbox(&first), ["Early"]);
        assert!(w.inbox(&second).is_empty() && w.inbox(&person("bo", "a")).is_empty());

        assert_eq!(w.ask(&lead, say(to("fix/a"), "Now")).mentions.len(), 3);
        assert_eq!([w.inbox(&first), w.inbox(&second)], [["Now"], ["Now"]]);
        assert!(w.inbox(&agent_in("a", "3")).is_empty());
        assert_eq!(w.error(&lead, say(to("fix/nowhere"), "Lost")).code, NotFound);
    }

    fn attempts_at_one_task_are_blind_to_each_other_and_not_to_others(w) {
        let [ana, bo, cy] = w.join(["ana", "bo", "cy"]);
        w.ask(&cy, attempts(Some("faster"), "fix/ana fix/bo"));
        for (attempt, shape) in [(&ana, "def f(a)"), (&bo, "def f(b)")] {
            assert!(w.ask(attempt, declare("Faster", "a.py")).overlaps.is_empty());
            w.ask(attempt, lock("a.py:f"));
            assert!(w.ask(attempt, write(shaped("change", "a.py:f", shape))).collisions.is_empty());
        }
        let counts = |it: FileClaims| [it.locks.len(), it.intents.len(), it.items.len()];
        assert_eq!([counts(w.files(&ana, "a.py")), counts(w.files(&cy, "a.py"))], [[1; 3], [2; 3]]);
        assert_eq!(w.error(&cy, lock("a.py:f")).code, LockConflict);

        assert!(!w.ask(&cy, attempts(None, "fix/bo")).are_alternatives("fix/ana", "fix/bo"));
        assert_eq!(w.error(&bo, lock("a.py")).code, LockConflict);
        w.pass(14 * 24 * 60);
        assert!(w.ask(&cy, ShowAttempts).is_empty());
    }
}
