// The cards and rows of a page: the one that the keys act on, and those that are ticked.
import { all, one } from "./dom.js";

export const items = () => all("[data-item]");
export const current = () => one("[data-current]");
export const ticks = () => all("[data-item] input[type=checkbox]");

export function makeCurrent(item, { move = false } = {}) {
  current()?.removeAttribute("data-current");
  item?.setAttribute("data-current", "");
  if (item && move) {
    item.focus({ preventScroll: true });
    item.scrollIntoView({ block: "nearest" });
  }
}

export function step(by) {
  const every = items();
  makeCurrent(every[every.indexOf(current()) + by] ?? current() ?? every[0], { move: true });
}

// A browser restores ticks by position, which after an import are other notes. So they are kept by note.
// Once the reader has chosen, a note that appears later is not ticked.
const choiceKey = () => one("[data-choice]")?.dataset.choice;
const itemOf = (tick) => tick.closest("[data-item]").dataset.item;

export function keepChoice() {
  const chosen = ticks().filter((tick) => tick.checked);
  if (choiceKey()) sessionStorage.setItem(choiceKey(), JSON.stringify(chosen.map(itemOf)));
}

function restoreChoice() {
  const kept = choiceKey() && sessionStorage.getItem(choiceKey());
  const chosen = new Set(JSON.parse(kept ?? "[]"));
  if (kept) for (const tick of ticks()) tick.checked = chosen.has(itemOf(tick));
}

export function showTicks() {
  restoreChoice();
  const total = ticks().length;
  const ticked = ticks().filter((tick) => tick.checked).length;
  for (const count of all("[data-selected]")) count.textContent = ticked.toLocaleString("en");
  for (const bulk of all("[data-bulk]")) bulk.hidden = !ticked;
  for (const tabs of all("[data-unless-selection]")) tabs.hidden = ticked > 0;
  for (const every of all("[data-all]")) {
    every.disabled = !total;
    every.checked = ticked > 0 && ticked === total;
    every.indeterminate = ticked > 0 && ticked < total;
  }
}

const scrolled = new WeakSet();

export function scrollToRelevantCode(within) {
  for (const block of all("[data-most-relevant]", within)) {
    const code = block.parentElement;
    if (!scrolled.has(code) && block.offsetTop > code.clientHeight - 80) code.scrollTop = block.offsetTop - 90;
    scrolled.add(code);
  }
}
