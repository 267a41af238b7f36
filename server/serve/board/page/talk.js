// What people say: open questions, the watcher's own messages, and the room.

import { byId, entry, make, moment, show, who } from "./dom.js";
import { act } from "./server.js";

/** @import { Ledger } from "./server.js" */

byId("say").append(entry({ label: "Say something to everyone", button: "Say" }, (text) => act({ say: { text } })));

/** @param {Ledger} ledger */
export function showQuestions({ questions }) {
  // Only what never changes, so that a half-typed answer outlasts the question's escalation.
  const asked = questions.map(({ ticket, who, text, at }) => ({ ticket, from: who, text, at }));
  show(byId("questions"), asked, ({ ticket, from, text, at }) =>
    make(
      "li",
      "question",
      make("div", "line", who(from), moment(at)),
      make("p", "words", text),
      entry({ label: "Your answer", button: "Answer" }, (text) => act({ answer: { ticket, text } })),
    ),
  );
}

/** @param {Ledger} ledger */
export function showInbox({ inbox }) {
  // After a failure the messages stay, and the button can be pressed again.
  byId("mark-read").onclick = () => act({ markRead: { through: inbox.cursor } }).catch(() => undefined);
  show(byId("inbox"), inbox.messages, ({ kind, from, thread, text, at }) => {
    const channel = thread === null ? { direct: from } : { thread };
    return make(
      "li",
      "question",
      make("div", "line", who(from), thread !== null && make("span", "faint", `in thread ${thread}`), moment(at)),
      make("p", "words", text),
      kind !== "notice" && entry({ label: "Your reply", button: "Reply" }, (text) => act({ say: { channel, text } })),
    );
  });
}

/** @param {Ledger} ledger */
export function showRoom({ room }) {
  show(byId("room"), room, ({ kind, from, text, at }) =>
    make(
      "li",
      kind === "notice" || kind === "contract" ? "faint" : "",
      make("div", "line", who(from), moment(at)),
      make("p", "words", text),
    ),
  );
}
