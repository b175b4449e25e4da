// Correct, retract, restore and forget. Each says what it will do before it does it.

import { call } from "./api.js";
import { ask, toast } from "./dialog.js";
import { count, shorten } from "./dom.js";
import { sentence, words } from "./facts.js";
import { reload } from "./session.js";
import { state } from "./state.js";

const FOR_GOOD = "This reaches every checkpoint and branch, and cannot be undone.";

const quoted = (text) => `“${shorten(text, 120)}”`;
const without = (fact) => state.retracted.filter((other) => other.id !== fact.id);

/** The user is fixed when the question is put, as Back can change the page's user under an open dialog. */
function edit(question, method, parameters, outcome) {
  const user = state.user;
  async function act(value) {
    const result = await call(method, { ...parameters(value), user_id: user });
    const [report, changes] = await outcome(result, user);
    if (state.user === user) await reload(changes);
    toast(report);
  }
  ask({ ...question, act });
}

export function correct(fact) {
  const question = {
    title: "Correct this fact",
    text: "The new value holds over the whole interval. The message stays as it was said.",
    field: { label: `${fact.subject} ${words(fact.predicate)}`, attributes: { value: fact.object } },
    verb: "Correct",
  };
  edit(
    question,
    "correct",
    (object) => ({ fact_id: fact.id, object }),
    (now) => ["Corrected.", { fact: now.id }],
  );
}

export function retract(fact) {
  const text = `${quoted(sentence(fact))} was never true. What it closed reopens, and you can restore it.`;
  const outcome = () => ["Retracted.", { retracted: [...without(fact), fact] }];
  edit(
    { title: "Retract this fact", text, verb: "Retract" },
    "retract",
    () => ({ fact_id: fact.id }),
    outcome,
  );
}

export function restore(fact, successor) {
  const loss = successor ? ` If both cannot hold, ${quoted(sentence(successor))} is retracted.` : "";
  const question = {
    title: "Restore this fact",
    text: `${quoted(sentence(fact))} comes back.${loss}`,
    verb: "Restore",
  };
  edit(
    question,
    "restore",
    () => ({ fact_id: fact.id }),
    async (now, user) => {
      const next = successor && (await call("explain", { fact_id: successor.id, user_id: user }));
      return [
        "Restored.",
        { fact: now.id, retracted: [...without(fact), ...(next?.retracted ? [successor] : [])] },
      ];
    },
  );
}

function forget(noun, text, target) {
  const question = {
    title: `Forget this ${noun}`,
    text: `${text} ${FOR_GOOD}`,
    verb: "Forget",
    isDangerous: true,
  };
  edit(
    question,
    "forget",
    () => target,
    ({ message_ids: erased, redacted }) => [
      `Forgotten: ${count(erased.length, "message")} erased, ${redacted.length} redacted.`,
      { fact: null, message: null, centre: null, row: null, retracted: [] },
    ],
  );
}

export const forgetFact = (fact) =>
  forget("fact", `${quoted(sentence(fact))} is erased, with the words that it came from.`, {
    fact_id: fact.id,
  });
export const forgetMessage = (message) =>
  forget("message", `${quoted(message.text)} is erased, with the facts that rest on it.`, {
    message_id: message.id,
  });
export const forgetEntity = (entity) =>
  forget("entity", `Every mention of ${quoted(entity)} is erased.`, { entity });
