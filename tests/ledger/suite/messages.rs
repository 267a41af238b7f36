//! Messages and questions.

use super::*;

cases! {
    fn the_observers_messages_are_marked(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        w.ask(&ana, Observe(true));
        assert_eq!([&ana, &bo].map(|who| w.ask(who, say(Channel::Room, "Hi")).from_observer), [true, false]);
    }

    fn the_room_reaches_the_others_and_a_direct_message_only_its_reader(w) {
        let [ana, bo, cy] = w.join(["ana", "bo", "cy"]);
        w.ask(&ana, say(Channel::Room, "hello @bo"));
        w.ask(&ana, say(to("bo"), "psst"));
        assert_eq!(w.reply(&bo, PeekInbox::default()).unread, 2);
        assert_eq!(w.inbox(&bo), ["hello @bo", "psst"]);
        assert_eq!(w.inbox(&cy), ["hello @bo"]);
        assert_eq!(w.inbox(&named("newcomer")), ["hello @bo"]);
        assert!(w.inbox(&bo).is_empty() && w.inbox(&ana).is_empty());
        assert_eq!(w.ask(&bo, PeekInbox { after: Some(1), limit: None }).messages[0].text, "psst");
        let history = |caller| w.ask(caller, History { channel: to("ana"), page: Page::default() }).len();
        assert_eq!((history(&bo), history(&cy)), (1, 0));
        assert_eq!(w.error(&ana, say(to("boo"), "hi")).hint.unwrap(), "did you mean `bo`?");
    }

    fn allthread_reaches_those_who_wrote_or_follow(w) {
        let [ana, bo, cy, di] = w.join(["ana", "bo", "cy", "di"]);
        let thread = w.ask(&ana, declare("Pool", "")).intent.id;
        w.ask(&bo, say(Channel::Thread(thread), "why?"));
        w.ask(&cy, Follow { thread, follow: true });
        w.ask(&ana, say(Channel::Thread(thread), "@allthread leaks"));
        assert_eq!(w.inbox(&ana), ["why?"]);
        assert_eq!([w.inbox(&bo), w.inbox(&cy)], [["@allthread leaks"]; 2]);
        assert!(w.inbox(&di).is_empty());
    }

    fn an_unanswered_message_is_raised_once_and_an_answer_needs_none(w) {
        let [ana, bo, cy] = w.join(["ana", "bo", "cy"]);
        w.ask(&ana, say(to("bo"), "done yet?"));
        w.ask(&cy, say(Channel::Room, "(@bo), and mail@ana.example"));
        w.ask(&bo, say(to("ana"), "nearly"));
        assert_eq!(w.ask(&bo, TakeUnanswered).iter().map(|message| &message.from).collect::<Vec<_>>(), ["cy"]);
        assert!(w.ask(&bo, TakeUnanswered).is_empty() && w.ask(&ana, TakeUnanswered).is_empty());
    }

    fn long_messages_and_pasted_code_are_sent_with_a_warning(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        assert_one(w.reply(&ana, say(Channel::Room, &"word ".repeat(200))).warnings, &["long"]);
        assert_one(w.reply(&ana, say(Channel::Room, "```py\npass\n```")).warnings, &["code"]);
        assert_eq!(w.inbox(&bo).len(), 2);
    }

    fn a_question_is_repeated_at_5_goes_to_a_peer_at_8_and_ends_at_13(w) {
        let [ana, boss, peer] = w.join(["ana", "boss", "peer"]);
        w.ask(&boss, Observe(true));
        let asked = w.reply(&ana, AskObserver("A or B?".into()));
        assert_eq!(asked.due, Some(START + minutes(5)));
        for minute in 0..13 {
            let heard = (w.inbox(&boss).len(), w.inbox(&peer).len(), w.inbox(&ana).len());
            assert_eq!(heard, (usize::from(minute == 0 || minute == 5), usize::from(minute == 8), 0), "{minute}");
            w.pass(1);
        }
        assert_eq!(w.ask(&ana, ShowQuestion(asked.answer.ticket)).state, QuestionState::Unanswered);
        assert_one(w.inbox(&ana), &["Nobody answered"]);
        assert!(w.ask(&peer, TakeUnanswered).is_empty());
    }

    fn an_answer_by_ticket_or_by_direct_message_ends_the_escalation(w) {
        let [ana, boss] = w.join(["ana", "boss"]);
        w.ask(&boss, Observe(true));
        let [first, second] = ["A?", "B?"].map(|text| w.ask(&ana, AskObserver(text.into())).ticket);
        assert_eq!(w.files(&boss, "a.py").questions.len(), 2);
        assert_one(w.reply(&boss, say(to("ana"), "maybe")).warnings, &["tickets 1, 2 stay open"]);
        w.ask(&boss, AnswerQuestion { ticket: second, text: "no".into() });
        w.ask(&boss, say(to("ana"), "yes"));
        w.pass(20);
        assert_eq!(w.ask(&ana, ShowQuestion(first)).answer.as_deref(), Some("yes"));
        assert_eq!(w.inbox(&ana), ["maybe", "no", "yes"]);
    }

    fn reading_from_a_cursor_marks_nothing_that_it_passed_over(w) {
        let [ana, bo] = w.join(["ana", "bo"]);
        let [stop, _] = ["stop", "later"].map(|text| w.ask(&ana, say(to("bo"), text)).id);
        let after = |cursor| w.ask(&bo, TakeInbox { after: Some(cursor), limit: None });
        let page = after(stop);
        assert_eq!(page.messages.len(), 1);
        assert!(after(u64::MAX).messages.is_empty());
        assert_eq!(w.inbox(&bo), ["stop", "later"]);
        w.ask(&ana, say(to("bo"), "next"));
        assert_eq!(after(page.cursor).messages.len(), 1);
        assert!(w.inbox(&bo).is_empty());
    }
}
