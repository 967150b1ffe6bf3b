// Sends actions, each with the stamps of what the page showed.
import { all, one } from "./dom.js";
import { keepChoice, ticks } from "./items.js";
import { dropUndoable, lastUndoable, placeFor, tell, tellOnNextPage } from "./outcomes.js";
import { ask, busy, caughtUp, project, redraw, rest, setBusy, showProgress } from "./page.js";

const PROGRESS_MS = 400;
export const hasFailed = (reply) => reply.hint !== undefined;

async function send(url, fields) {
  try {
    const response = await ask(url, { method: "POST", body: new URLSearchParams(fields) });
    if (response.headers.get("content-type") === "application/json") return await response.json();
    return { message: await response.text(), hint: "The terminal that runs git mem ui may say more." };
  } catch {
    return { message: "The dashboard has stopped.", hint: "Run git mem ui again." };
  }
}

async function sendWithProgress(url, fields) {
  const timer = setInterval(() => {
    one("#progress").hidden = false;
    showProgress("Working").catch(() => {});
  }, PROGRESS_MS);
  const reply = await send(url, fields);
  clearInterval(timer);
  one("#progress").hidden = true;
  return reply;
}

// One at a time. Returns the reply once the page shows its effect.
export async function post(url, fields, button, cause = "decision") {
  setBusy(true);
  button?.setAttribute("aria-busy", "true");
  const reply = await sendWithProgress(url, fields);
  if (!reply.location) await redraw(hasFailed(reply) ? null : cause).catch(() => {});
  button?.removeAttribute("aria-busy");
  setBusy(false);
  rest();
  return reply;
}

export const report = (reply, place) => (reply.location ? tellOnNextPage(reply) : tell(reply, place));

function seenBy(button) {
  if (!button.closest("[data-bulk]")) return button.closest("[data-seen]")?.dataset.seen ?? "";
  return ticks().flatMap((tick) => (tick.checked ? [tick.value] : [])).join(" ");
}

export const fieldsOf = (button) => ({ ...JSON.parse(button.dataset.fields ?? "{}"), seen: seenBy(button) });

export async function decide(button) {
  if (busy || button.ariaDisabled) return;
  const place = placeFor(button);
  report(await post(button.dataset.do, fieldsOf(button), button), place);
}

// A remote may take long to answer, so the rest of the page stays usable meanwhile.
export async function exchange(button) {
  if (button.ariaBusy) return;
  const place = placeFor(button);
  button.ariaBusy = "true";
  const reply = await send(button.dataset.exchange, {});
  if (!busy) await redraw().catch(() => {});
  button.ariaBusy = null;
  tell(reply, place);
}

export async function submit(form, button) {
  await caughtUp();
  if (busy) return;
  keepChoice();
  report(await post(form.dataset.post, new FormData(form), button));
}

export async function undo(token = lastUndoable()) {
  if (busy || !token) return;
  const button = all("main [data-undo]").find((each) => each.dataset.undo === token);
  // The token says which project it is about, so any address will do.
  const reply = await post(`${project() ?? "/projects"}/do/undo`, { token }, button, "undo");
  if (hasFailed(reply)) Object.assign(reply, { retry: token, hint: `${reply.hint}\nDismiss this (Esc) to skip the step.` });
  else dropUndoable(token);
  tell(reply, button?.closest(".outcome"));
}
