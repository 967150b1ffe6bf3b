// Keeps the page current. It asks for its own address again, so it follows whatever it shows.
import { all, morph, one } from "./dom.js";
import { current, items, makeCurrent, scrollToRelevantCode, showTicks } from "./items.js";

const REST_MS = 500;
const WATCH_MS = 1500;
const READING_MS = 200;
const IDLE_PER_BUSY = 15; // A page that is dear to draw is asked for less often.
const STILL_READING = 202;
const WRONG_TOKEN = 403;

export const ask = (url, options) =>
  fetch(url, { ...options, headers: { Authorization: `Bearer ${localStorage.getItem("gitmem-token")}` } });
export const project = () => one(".sidebar").dataset.project;
const isReading = () => Boolean(one("#reading"));
const snapshot = () => items().map((item) => `${item.dataset.item} ${item.dataset.seen}`).join();
let drawn;
let latest = 0;
let resting;
export let busy = false;

// While a decision is under way only its own redraw counts: another would take it for a change made elsewhere.
export function setBusy(value) {
  busy = value;
  if (busy) latest++;
}

// Items have just moved. A press that comes this soon was meant for what stood there before.
export function rest() {
  clearTimeout(resting);
  for (const button of all("[data-do], main [data-undo]")) button.ariaDisabled = "true";
  resting = setTimeout(wake, REST_MS);
}

export function wake() {
  for (const button of all("[aria-disabled]")) button.ariaDisabled = null;
}

export async function showProgress(fallback) {
  const response = project() && (await ask(`${project()}/progress`));
  const [what, done, total] = (response && (await response.json())) || [fallback];
  const bar = one("#progress progress");
  one("#progress span").textContent = total ? `${what}: ${done.toLocaleString("en")} of ${total.toLocaleString("en")}` : what;
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

// After a decision the next item becomes current, and after an undo the one that returns. After a change made
// elsewhere, an item that changed stops being current, so that no key acts on what the reader has not seen.
function chooseCurrent(cause, before, earlier) {
  const [now, names] = [items(), earlier.map((item) => item.dataset.item)];
  const returned = cause === "undo" && now.find((item) => !names.includes(item.dataset.item));
  if (returned) return makeCurrent(returned, { move: true });
  if (cause === "first") return makeCurrent(one(".card"));
  if (!cause || !before) return;
  // It goes by place: the item that was decided on may still be listed, far away and for another reason.
  const above = earlier.slice(0, earlier.indexOf(before)).filter((item) => item.isConnected);
  makeCurrent(now[above.length] ?? now.at(-1), { move: true });
}

// Returns whether the server had the page ready.
export async function redraw(cause) {
  const mine = ++latest;
  const response = await ask(location.href);
  const html = await response.text();
  one("#offline").hidden = true;
  one("#restarted").hidden = response.status !== WRONG_TOKEN;
  const isReady = response.status !== STILL_READING;
  if (mine !== latest || html === drawn || !(isReady || isReading())) return isReady;
  const fresh = new DOMParser().parseFromString(html, "text/html");
  if (!one("main", fresh)) return isReady;

  const [before, earlier, shown, wasReading] = [current(), items(), snapshot(), isReading()];
  drawn = html;
  document.title = fresh.title;
  for (const region of [".sidebar", "main"]) morph(one(region), one(region, fresh));
  chooseCurrent(wasReading ? "first" : cause, before, earlier);
  if (shown !== snapshot() && !wasReading) rest();
  showTicks();
  scrollToRelevantCode(one("main"));
  document.dispatchEvent(new Event("redrawn"));
  return isReady;
}

let typing;
let following = Promise.resolve();

// A search or a choice is part of the address, and the page follows it.
export function setParameter(name, value) {
  const url = new URL(location);
  url.searchParams.delete("page");
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  history.replaceState(null, "", url);
  following = redraw().catch(() => {});
}

export function setParameterSoon(name, value) {
  clearTimeout(typing);
  typing = setTimeout(setParameter, 120, name, value);
}

export const caughtUp = () => following;

async function look() {
  try {
    const isReady = await redraw();
    if (busy) return;
    if (!isReady) await showProgress("Checking the memories against the code");
    one("#progress").hidden = isReady || isReading();
  } catch {
    one("#offline").hidden = false;
    one("#restarted").hidden = true;
  }
}

export async function watch(took = 0) {
  await new Promise((resolve) => setTimeout(resolve, isReading() ? READING_MS : Math.max(WATCH_MS, took * IDLE_PER_BUSY)));
  const started = performance.now();
  if (!busy && (!document.hidden || isReading())) await look();
  // Waiting for the store to be judged says nothing about what the page costs.
  watch(one("#progress").hidden ? Math.min(performance.now() - started, 400) : 0);
}
