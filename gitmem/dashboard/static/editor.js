// The dialog for a new, edited or replacing memory. What was typed is kept until it is saved or cancelled.
import { fieldsOf, hasFailed, post, report } from "./actions.js";
import { all, one } from "./dom.js";
import { current, makeCurrent, scrollToRelevantCode } from "./items.js";
import { fill, placeFor } from "./outcomes.js";
import { busy, project } from "./page.js";

const editor = one("#editor");
const form = one("form", editor);
const note = one(".note", editor);
// Its `before` has the fields as they were when it was begun, with their stamp.
let draft;

const idOf = (seen) => seen.split(":")[0];
const subject = () => all("[data-seen]").find((item) => idOf(item.dataset.seen) === idOf(draft.before.seen));
const controls = () => all("[name]", form).filter((control) => control.name in draft.before);
const valueOf = (control) => (control.type === "checkbox" ? (control.checked ? "yes" : "") : control.value);

// The dialog covers the page, so it brings along the code that the new text must match.
export function bringEvidence() {
  const panels = subject() ? all(".evidence", subject().closest("[data-item], main")) : [];
  one("#editor-evidence").replaceChildren(...panels.slice(0, 3).map((panel) => panel.cloneNode(true)));
  scrollToRelevantCode(editor);
}

export function openEditor(button) {
  if (busy) return;
  const [mode, before] = [button.dataset.editor, fieldsOf(button)];
  const key = `draft ${project()} ${mode} ${idOf(before.seen)}`;
  draft = JSON.parse(sessionStorage.getItem(key)) ?? { key, url: `${project()}/do/${mode}`, mode, before, typed: before };
  for (const field of all(".field", form)) field.hidden = !(one("[name]", field).name in draft.before);
  for (const part of all("[data-for]", editor)) part.hidden = part.dataset.for !== mode;
  for (const control of controls()) {
    if (control.type === "checkbox") control.checked = Boolean(draft.typed[control.name]);
    else control.value = draft.typed[control.name];
  }
  note.hidden = true;
  editor.showModal();
  bringEvidence();
}

export function keepDraft() {
  draft.typed = Object.fromEntries(controls().map((control) => [control.name, valueOf(control)]));
  sessionStorage.setItem(draft.key, JSON.stringify(draft));
}

export function dropDraft() {
  sessionStorage.removeItem(draft.key);
  editor.close();
}

// It sends only what was changed, and from what, so that it overwrites nothing that someone else changed meanwhile.
function fieldsToSend() {
  const { mode, before, typed } = draft;
  const sent = Object.entries(typed).filter(([name, value]) => mode === "add" || value !== before[name]);
  const earlier = sent.map(([name]) => [`${name}_before`, before[name]]);
  return { ...Object.fromEntries([...sent, ...earlier]), seen: before.seen };
}

function showRefusal({ message, hint, seen }) {
  if (!editor.open) editor.showModal();
  if (seen) {
    draft.before.seen = seen;
    keepDraft();
    bringEvidence();
  }
  fill(note, message, seen ? `${hint}\nSave again to go ahead.` : hint);
  note.scrollIntoView({ block: "nearest" });
}

export async function saveEditor() {
  if (busy) return;
  keepDraft();
  const place = placeFor(subject());
  if (subject()?.matches("[data-item]")) makeCurrent(subject());
  const reply = await post(draft.url, fieldsToSend(), one(".primary", form));
  if (hasFailed(reply)) {
    place?.remove();
    return showRefusal(reply);
  }
  // Closing the dialog gives the focus back to the card that was edited.
  const next = current();
  dropDraft();
  makeCurrent(next, { move: true });
  report(reply, place);
}
