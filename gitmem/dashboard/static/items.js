// The cards and rows of a page: the one that the keys act on, and those that are ticked.
import { all, one } from "./dom.js";

const HEADER_PX = 60;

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

export function isInSight(item) {
  const { top, bottom } = item.getBoundingClientRect();
  return bottom > HEADER_PX && top < innerHeight - HEADER_PX;
}

// A browser restores ticks by position, which after an import are other notes. So they are kept by note.
// Once the reader has chosen in a preview, a note that appears in it later is not ticked.
const preview = () => one("[data-choice]")?.dataset;
const itemOf = (tick) => tick.closest("[data-item]").dataset.item;
const kept = () => JSON.parse(sessionStorage.getItem(preview().choice)) ?? { ticks: {}, paths: [] };

export function keepChoice() {
  if (!preview()) return;
  const choice = kept();
  for (const tick of ticks()) choice.ticks[itemOf(tick)] = tick.checked;
  choice.paths = [...new Set([...choice.paths, preview().path])];
  sessionStorage.setItem(preview().choice, JSON.stringify(choice));
}

function restoreChoice() {
  if (!preview()) return;
  const choice = kept();
  const hasChosen = choice.paths.includes(preview().path);
  for (const tick of ticks()) tick.checked = choice.ticks[itemOf(tick)] ?? (tick.defaultChecked && !hasChosen);
}

// An action is offered for the ticked cards only if each of them offers it.
function showBulkActions(ticked) {
  const offers = (tick, action) => all("header [data-do]:not([data-fields])", tick.closest("[data-item]")).some((own) => own.dataset.do === action);
  for (const button of all("[data-bulk] [data-do]")) button.hidden = !ticked.every((tick) => offers(tick, button.dataset.do));
  for (const excuse of all("[data-no-bulk]")) excuse.hidden = Boolean(one("[data-bulk] [data-do]:not([hidden])"));
}

export function showTicks() {
  restoreChoice();
  showBulkActions(ticks().filter((tick) => tick.checked));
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
