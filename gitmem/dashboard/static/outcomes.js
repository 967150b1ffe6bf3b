// Tells what came of an action, where it was pressed. What the server says is only ever set as text.
import { all, one } from "./dom.js";

const FADE_MS = 8000;
const toast = one("#toast");
let fading;

// The actions that can be undone, oldest first. They outlast a change of page.
const undoable = () => JSON.parse(sessionStorage.getItem("undoable") ?? "[]");
export const lastUndoable = () => undoable().at(-1)?.token;

function setUndoable(list) {
  sessionStorage.setItem("undoable", JSON.stringify(list));
  showUndoable();
}

export function showUndoable() {
  const list = undoable();
  const button = one("#undo");
  button.hidden = !list.length;
  button.title = `Undo: ${list.at(-1)?.message}`;
  for (const each of all("[data-undo]")) each.hidden = !list.some(({ token }) => token === each.dataset.undo);
}

export const dropUndoable = (token) => setUndoable(undoable().filter((each) => each.token !== token));

// An empty line before the item that holds the button. It stays there when the item goes.
export function placeFor(button) {
  const anchor = button?.closest("[data-item], [data-reports]");
  if (!anchor) return null;
  const place = document.createElement(anchor.matches("li") ? "li" : "div");
  place.className = "outcome";
  place.hidden = true;
  place.role = "status";
  place.append(one("#outcome").content.cloneNode(true));
  if (anchor.matches("[data-item]")) anchor.before(place);
  else anchor.after(place);
  return place;
}

export function fill(note, message, hint = "") {
  const [first, ...rest] = message.split("\n");
  one("strong", note).textContent = first;
  one("span", note).textContent = [...rest, hint].join("\n").trim();
  note.hidden = false;
}

// With no place on the page, as after a dialog or a change of page, it shows at the window's edge.
export function tell({ message, hint, undo, retry }, place) {
  const note = place?.isConnected ? place : toast;
  const failed = hint !== undefined;
  // Only the last one stays. Undo in the navigation reaches the earlier ones.
  for (const other of all("main .outcome:not([hidden])")) {
    if (other !== note) other.remove();
  }
  toast.hidden = true;
  fill(note, message, hint);
  note.classList.toggle("is-stale", failed);
  one("[data-undo]", note).dataset.undo = undo ?? retry ?? "";
  setUndoable(undo ? [...undoable(), { token: undo, message: message.split("\n")[0] }] : undoable());
  note.scrollIntoView({ block: "nearest" });
  clearTimeout(fading);
  if (note === toast && !failed && !undo) fading = setTimeout(() => (toast.hidden = true), FADE_MS);
}

export function dismiss(note = one(".outcome:not([hidden])")) {
  if (!note) return;
  if (note.matches(".is-stale")) dropUndoable(one("[data-undo]", note).dataset.undo);
  if (note === toast) toast.hidden = true;
  else note.remove();
}

export function tellOnNextPage(reply) {
  sessionStorage.setItem("reply", JSON.stringify(reply));
  location.assign(reply.location);
}

export function tellFromLastPage() {
  const reply = sessionStorage.getItem("reply");
  sessionStorage.removeItem("reply");
  if (reply) tell(JSON.parse(reply));
}
