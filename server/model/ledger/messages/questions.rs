//! Questions for the observer, which are repeated, passed to a peer and given up as time passes.

use serde::{Deserialize, Serialize};

use crate::model::ledger::storage::key::Key;
use crate::model::ledger::storage::transaction::{Record, Transaction, next};
use crate::model::ledger::validate::{self, vocabulary};
use crate::model::ledger::{Actor, ActorKind, Event, Message, MessageKind, Presence};
use crate::model::{Error, ErrorCode, Result, Time, limits, words};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub ticket: u64,
    pub who: String,
    pub text: String,
    pub at: Time,
    pub state: QuestionState,
    /// Everyone whom it has reached.
    pub asked: Vec<String>,
    pub answer: Option<String>,
    pub answered_by: Option<String>,
}

vocabulary! {
    QuestionState, "state" {
        Asked = "asked",
        Repeated = "repeated",
        Escalated = "escalated",
        Unanswered = "unanswered",
        Answered = "answered",
    }
}

impl Question {
    /// When it takes its next step. None once it is answered or given up.
    pub fn due(&self) -> Option<Time> {
        match self.state {
            QuestionState::Asked => Some(self.at + limits::QUESTION_REPEATS),
            QuestionState::Repeated => Some(self.at + limits::QUESTION_ESCALATES),
            QuestionState::Escalated => Some(self.at + limits::QUESTION_ENDS),
            QuestionState::Unanswered | QuestionState::Answered => None,
        }
    }

    fn open() -> Key {
        Key::new("question-open")
    }

    fn state_at(&self, now: Time) -> QuestionState {
        let steps = [
            (limits::QUESTION_REPEATS, QuestionState::Asked),
            (limits::QUESTION_ESCALATES, QuestionState::Repeated),
            (limits::QUESTION_ENDS, QuestionState::Escalated),
        ];
        steps
            .into_iter()
            .find(|&(ends, _)| now.is_within(self.at, ends))
            .map_or(QuestionState::Unanswered, |(_, state)| state)
    }
}

impl Record for Question {
    const TABLE: &str = "question";

    fn key(&self) -> Key {
        Self::table().number(self.ticket)
    }

    fn index_keys(&self) -> Vec<Key> {
        self.due().map(|_| Self::open()).into_iter().collect()
    }
}

/// Asks the observers, or with none the people who are there, and returns a ticket at once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AskObserver(pub String);

impl AskObserver {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Question> {
        let text = validate::required("a question", &self.0)?;
        transaction.warn_if_long_or_code(&text);
        transaction.log(transaction.entry(Event::Asked, Some(&text)))?;
        let mut question = Question {
            ticket: next(&mut transaction.head.questions),
            who: transaction.me.clone(),
            text,
            at: transaction.now,
            state: QuestionState::Asked,
            asked: Vec::new(),
            answer: None,
            answered_by: None,
        };
        transaction.send_question(&mut question)?;
        if question.asked.is_empty() {
            let wait = words::span(limits::QUESTION_ESCALATES);
            transaction.warnings.push(format!("nobody is observing; the question goes to a peer in {wait}"));
        }
        transaction.head.questions_due =
            transaction.head.questions_due.into_iter().chain(question.due()).min();
        transaction.put(&question)?;
        Ok(question)
    }
}

/// Answers a ticket, even late. So does a direct message to the asker, if it can mean only one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AnswerQuestion {
    pub ticket: u64,
    pub text: String,
}

impl AnswerQuestion {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Question> {
        let text = validate::required("an answer", &self.text)?;
        let question = ShowQuestion(self.ticket).apply(transaction)?;
        transaction.answer(question, text)?;
        ShowQuestion(self.ticket).apply(transaction)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShowQuestion(pub u64);

impl ShowQuestion {
    pub(crate) fn apply(&self, transaction: &mut Transaction) -> Result<Question> {
        let question = transaction.get(&Question::table().number(self.0))?;
        question.ok_or_else(|| Error::new(ErrorCode::NotFound, format!("there is no ticket {}", self.0)))
    }
}

impl Transaction<'_> {
    pub(crate) fn open_questions(&self) -> Result<Vec<Question>> {
        if self.head.questions_due.is_none() { Ok(Vec::new()) } else { self.indexed([Question::open()]) }
    }

    /// The ticket that a direct message to `asker` answers. Among several, the caller has to choose.
    pub(crate) fn only_question_from(&mut self, asker: &str) -> Result<Option<Question>> {
        let mut questions = self.open_questions()?;
        questions.retain(|question| question.who == asker && question.asked.contains(&self.me));
        if questions.len() < 2 {
            return Ok(questions.pop());
        }
        let tickets: Vec<_> = questions.iter().map(|question| question.ticket.to_string()).collect();
        self.warnings.push(format!(
            "{asker}'s tickets {} stay open; answer one with `elbow answer TICKET TEXT`",
            tickets.join(", ")
        ));
        Ok(None)
    }

    /// The ticket keeps the first answer. Later ones still reach the asker.
    pub(crate) fn answer(&mut self, mut question: Question, text: String) -> Result<Message> {
        if question.answer.is_none() {
            question.answer = Some(text.clone());
            question.answered_by = Some(self.me.clone());
            self.log(self.entry(Event::Answered, Some(&text)))?;
            self.close(&mut question, QuestionState::Answered)?;
            self.put(&question)?;
            self.head.questions_due = Some(self.now);
        }
        let (to, ticket) = (Some(question.who), Some(question.ticket));
        self.send(Message { to, ticket, ..self.new_message(MessageKind::Answer, text)? }, [])
    }

    /// Takes each open question to where the time has brought it, leaving out the steps that are past.
    pub(crate) fn escalate_questions(&mut self) -> Result<()> {
        let mut due = None;
        for mut question in self.open_questions()? {
            match question.state_at(self.now) {
                state if state <= question.state => {}
                QuestionState::Unanswered => {
                    self.close(&mut question, QuestionState::Unanswered)?;
                    let (wait, text) = (words::span(limits::QUESTION_ENDS), words::quoted(&question.text));
                    let notice = format!(
                        "Nobody answered ticket {} in {wait}: {text}. Decide for yourself.",
                        question.ticket
                    );
                    self.notify(&question.who, notice)?;
                }
                state => {
                    question.state = state;
                    self.send_question(&mut question)?;
                }
            }
            due = due.into_iter().chain(question.due()).min();
            self.put(&question)?;
        }
        self.head.questions_due = due;
        Ok(())
    }

    fn close(&mut self, question: &mut Question, state: QuestionState) -> Result<()> {
        question.state = state;
        question.asked.iter().try_for_each(|who| {
            self.drop_pending_replies(who, |pending| pending.ticket == Some(question.ticket)).map(drop)
        })
    }

    /// Sends the question to those whose turn it is.
    fn send_question(&mut self, question: &mut Question) -> Result<()> {
        let mut others = self.actors()?;
        others.retain(|actor| actor.name != question.who);
        let those = |wanted: &dyn Fn(&Actor) -> bool| -> Vec<String> {
            others.iter().filter(|actor| wanted(actor)).map(|actor| actor.name.clone()).collect()
        };
        let readers = if question.state == QuestionState::Escalated {
            those(&|peer| peer.presence == Presence::Online && !question.asked.contains(&peer.name))
                .into_iter()
                .take(1)
                .collect()
        } else {
            let choices = [
                those(&|actor| actor.observer && actor.presence != Presence::Offline),
                those(&|actor| actor.observer),
                those(&|actor| actor.kind == ActorKind::Person && actor.presence == Presence::Online),
            ];
            choices.into_iter().find(|readers| !readers.is_empty()).unwrap_or_default()
        };
        for reader in readers {
            self.drop_pending_replies(&reader, |pending| pending.ticket == Some(question.ticket))?;
            let message = Message {
                from: question.who.clone(),
                to: Some(reader.clone()),
                mentions: vec![reader.clone()],
                ticket: Some(question.ticket),
                ..self.new_message(MessageKind::Question, question.text.clone())?
            };
            self.send(message, [])?;
            if !question.asked.contains(&reader) {
                question.asked.push(reader);
            }
        }
        Ok(())
    }
}
