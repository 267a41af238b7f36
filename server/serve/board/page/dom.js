// Builds the page's elements. Every string becomes a text node, and none is ever read as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/** @type {WeakMap<Element, string>} */
const keys = new WeakMap();
/** How far the ledger's clock is ahead of this one. */
let ahead = 0;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {number} number
 * @param {string} noun
 */
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string} name */
export const who = (name) => make("bdi", "who", name);

/**
 * A symbol, with its name stronger than its path.
 * @param {string} symbol
 */
export function place(symbol) {
  const [, path, name] = /^(.*?)(?::(.*))?$/s.exec(symbol) ?? [];
  // A long path breaks after a slash, and not inside a name.
  const parts = `${path}${name ? ":" : ""}`.split(/(?<=[/:])/).flatMap((part) => [part, make("wbr", "")]);
  return make("code", "place", make("span", name ? "faint" : "", ...parts), name);
}

/**
 * Shows one element for each item. One whose item is as it was stays, with its focus and typed text.
 * @template Item
 * @param {Element} parent
 * @param {Item[]} items
 * @param {(item: Item) => Element} build
 */
export function show(parent, items, build) {
  const wanted = new Map(items.map((item) => [JSON.stringify(item), item]));
  const kept = new Map();
  for (const child of [...parent.children]) {
    if (wanted.has(keys.get(child) ?? "")) kept.set(keys.get(child), child);
    else child.remove();
  }
  [...wanted].forEach(([key, item], index) => {
    const element = kept.get(key) ?? build(item);
    keys.set(element, key);
    if (parent.children[index] !== element) parent.insertBefore(element, parent.children[index] ?? null);
  });
}

/** @type {Set<string>} The rows that are open, so that they stay open when they are built anew. */
const opened = new Set();

/**
 * A row that opens.
 * @param {string} name Stays the same while the row's content changes.
 * @param {Child[]} summary
 * @param {() => Child[]} inside Called when the row first opens.
 */
export function disclosure(name, summary, inside) {
  const details = make("details", "", make("summary", "", make("div", "", ...summary)));
  const fill = () => details.children.length === 1 && details.append(make("div", "inside", ...inside()));
  details.open = opened.has(name);
  if (details.open) fill();
  details.addEventListener("toggle", () => (details.open ? (opened.add(name), fill()) : opened.delete(name)));
  return make("li", "", details);
}

/**
 * A one-line form. What was typed stays until it has been sent, and a failure shows beneath it.
 * @param {{ label: string, button: string, optional?: boolean }} words
 * @param {(text: string) => Promise<unknown>} send
 */
export function entry({ label, button, optional }, send) {
  const input = Object.assign(make("input", ""), { placeholder: label, ariaLabel: label, required: !optional });
  const submit = make("button", "primary", button);
  const failure = Object.assign(make("p", "failure"), { role: "alert" });
  const form = make("form", "", make("div", "entry", input, submit), failure);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      await send(input.value);
      input.value = failure.textContent = "";
    } catch (error) {
      failure.textContent = `Not done: ${reason(error)}.`;
    }
    submit.disabled = false;
  });
  return form;
}

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));

/**
 * A moment as "4 min ago" or "26 min left", which `tick` keeps current.
 * @param {number} at
 * @param {"ago" | "left"} way
 */
export function moment(at, way = "ago") {
  const time = make("time", "faint");
  Object.assign(time.dataset, { at, way });
  retell(time);
  return time;
}

/** @param {number} now */
export function setClock(now) {
  ahead = now - Date.now();
}

export function tick() {
  document.querySelectorAll("time").forEach(retell);
}

/** @param {HTMLTimeElement} time */
function retell(time) {
  const { at, way } = time.dataset;
  const seconds = Math.max(0, ((Date.now() + ahead - Number(at)) / 1000) * (way === "ago" ? 1 : -1));
  const words = way === "ago" && seconds < 5 ? "just now" : `${span(seconds)} ${way}`;
  if (time.textContent !== words) time.textContent = words;
}

/** @param {number} seconds */
function span(seconds) {
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return seconds < 2 * 86_400 ? `${Math.floor(seconds / 3600)} h` : count(Math.floor(seconds / 86_400), "day");
}
