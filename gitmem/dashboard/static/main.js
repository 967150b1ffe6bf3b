// Wires clicks, keys and typing. A key presses the control that carries it as data-key.
import { decide, exchange, submit, undo } from "./actions.js";
import { all, one } from "./dom.js";
import { bringEvidence, dropDraft, keepDraft, openEditor, saveEditor } from "./editor.js";
import { current, isInSight, keepChoice, makeCurrent, scrollToRelevantCode, showTicks, step, ticks } from "./items.js";
import { dismiss, showUndoable, tellFromLastPage } from "./outcomes.js";
import { project, redraw, rest, setParameter, setParameterSoon, wake, watch } from "./page.js";

const COMPOSING = 229; // Safari gives this code, and no isComposing, to the Enter that ends a composition.

function switchTheme() {
  const root = document.documentElement;
  const dark = (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  root.dataset.theme = dark ? "light" : "dark";
  // A cookie, unlike local storage, outlives the port.
  document.cookie = `gitmem-theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=strict`;
}

const BUTTONS = {
  "[data-do]": decide,
  "[data-exchange]": exchange,
  "[data-editor]": openEditor,
  "[data-undo]": (button) => button.ariaDisabled || undo(button.dataset.undo),
  "[data-dismiss]": (button) => {
    dismiss(button.closest(".outcome"));
    rest();
  },
  "[data-close]": (button) => button.closest("dialog").close(),
  "#cancel": dropDraft,
  "#undo": () => undo(),
  "#theme": switchTheme,
  "#show-keys": () => one("#keys").showModal(),
};

document.addEventListener("click", (event) => {
  const { target, detail } = event;
  // The second click of a double click lands on whatever has moved under the pointer.
  if (detail > 1 && target.closest("button, a")) return event.preventDefault();
  for (const [selector, press] of Object.entries(BUTTONS)) {
    if (target.closest(selector)) press(target.closest(selector));
  }
});

for (const type of ["focusin", "click"]) {
  document.addEventListener(type, ({ target }) => {
    if (target.closest?.("[data-item]")) makeCurrent(target.closest("[data-item]"));
  });
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("select[data-parameter]")) setParameter(target.name, target.value);
  if (!target.matches("main [type=checkbox]")) return;
  if (target.matches("[data-all]")) for (const tick of ticks()) tick.checked = target.checked;
  keepChoice();
  showTicks();
});

document.addEventListener("input", ({ target }) => {
  if (target.closest("#editor")) keepDraft();
  else if (target.matches("[type=search]")) setParameterSoon(target.name, target.value);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  const parameter = one("input[data-parameter]", form);
  if (form.closest("#editor")) saveEditor();
  else if (form.dataset.post) submit(form, event.submitter);
  else if (parameter) setParameter(parameter.name, parameter.value);
  else return;
  event.preventDefault();
});

function controlFor(key) {
  const keyed = all("[data-key]").filter((control) => control.dataset.key === key);
  // While cards are ticked, a decision is about those or about none.
  const isForTicked = one("[data-bulk]:not([hidden])") && keyed.some((control) => control.dataset.do);
  if (isForTicked) return keyed.find((control) => control.matches("[data-bulk] :not([hidden])"));
  return (
    keyed.find((control) => current()?.contains(control)) ??
    keyed.find((control) => !control.closest("[data-item], [data-bulk]"))
  );
}

function search() {
  if (one("[type=search]")) one("[type=search]").select();
  else if (project()) location.assign(`${project()}/browse#search`);
}

// Whoever moves to an item has seen it, and need not wait.
function move(by) {
  step(by);
  wake();
}

const KEYS = { j: () => move(1), k: () => move(-1), "/": search, Escape: () => dismiss() };
let prefix = "";

function pressShortcut(event) {
  const { key, target } = event;
  // Some layouts need Ctrl and Alt together, as AltGr, for the brackets.
  if (event.metaKey || event.ctrlKey !== event.altKey) return;
  if (event.repeat && !"jk".includes(key)) return;
  const pressed = prefix + (key === "Enter" && target === current() ? "o" : key);
  prefix = pressed === "g" ? "g " : "";
  const control = controlFor(pressed);
  if (!control && !Object.hasOwn(KEYS, pressed)) return;
  event.preventDefault();
  if (!control) KEYS[pressed]();
  // Nothing is decided unseen: the first press only brings the card back.
  else if (current()?.contains(control) && !isInSight(current())) makeCurrent(current(), { move: true });
  else control.click();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing || event.keyCode === COMPOSING) return;
  if (one("dialog[open]")) {
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) target.form?.requestSubmit();
  } else if (target.matches("[type=search]") && (key === "ArrowDown" || key === "Enter")) {
    event.preventDefault();
    makeCurrent(one("[data-item]"), { move: true });
  } else if (!target.matches("main :is(input:not([type=checkbox]), select)")) {
    pressShortcut(event);
  }
});

document.addEventListener("redrawn", () => {
  showUndoable();
  if (one("#editor[open]")) bringEvidence();
});

// Back may bring the page out of the browser's memory, as it was left.
window.addEventListener("pageshow", ({ persisted }) => {
  showUndoable();
  if (persisted) redraw();
});

tellFromLastPage();
if (location.hash === "#search") one("[type=search]")?.focus();
makeCurrent(one(".card"));
showTicks();
scrollToRelevantCode(document);
watch();
