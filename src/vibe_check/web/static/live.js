// Keeps the parts of a page that are marked `data-live` up to date. Everything else works without it.

const PULSE_MS = 1500;
// Ages such as "5 min ago" go stale even when nothing happens.
const REFRESH_MS = 60_000;

const toggle = document.getElementById("live");
let isPaused = false;
let shownPulse = null;
let shownAt = 0;

async function read(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(20_000) });
  // The login has ended, and the page that comes instead says how to get another.
  if (response.status === 401) location.reload();
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  return response.text();
}

// Changes only what differs, so that focus, scrolling, selections and open details survive.
function patch(shown, fresh) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  if (shown.isEqualNode(fresh)) return;
  const spare = [...shown.childNodes];
  const wanted = [...fresh.childNodes].map((child) => {
    const index = spare.findIndex((old) => old.nodeName === child.nodeName && old.id === child.id);
    if (index < 0) return child;
    const [old] = spare.splice(index, 1);
    patch(old, child);
    return old;
  });
  for (const old of spare) old.remove();
  // Moving an element would take its focus, so the text between elements moves instead.
  for (const text of wanted) if (text.nodeType === Node.TEXT_NODE && wanted.length > 1) text.remove();
  wanted.forEach((child, position) => {
    if (shown.childNodes[position] !== child) shown.insertBefore(child, shown.childNodes[position] ?? null);
  });
}

// A button that allows an action must not become another's under the pointer.
const isPointingAtButton = () => document.querySelector("[data-live] form:hover") !== null;

async function refresh() {
  const pulse = await read(toggle.dataset.pulse);
  if (pulse === shownPulse && Date.now() - shownAt < REFRESH_MS) return;
  const page = new DOMParser().parseFromString(await read(location.href), "text/html");
  if (isPaused || isPointingAtButton()) return;
  for (const region of document.querySelectorAll("[data-live]")) patch(region, page.getElementById(region.id));
  [shownPulse, shownAt] = [pulse, Date.now()];
}

function show(state) {
  const isStill = isPaused || (state === "Live" && isPointingAtButton());
  toggle.textContent = toggle.dataset.state = isStill ? "Paused" : state;
}

async function keepUp() {
  if (!isPaused && !document.hidden) {
    await refresh().then(() => show("Live"), () => show("Offline"));
  }
  setTimeout(keepUp, PULSE_MS);
}

if (toggle) {
  toggle.addEventListener("click", () => {
    isPaused = !isPaused;
    show("Live");
  });
  show("Live");
  toggle.hidden = false;
  setTimeout(keepUp, PULSE_MS);
}
