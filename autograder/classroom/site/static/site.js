// Keys, drafts, and saving without leaving the page. Every form and link also works without this.
"use strict";

const DOUBLE_TAP_MS = 400;
const WORD_GAP_MS = 700;
const FIELDS = "textarea, select, input:not([type=hidden])";
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const address = () => location.pathname + location.search;
const parsed = (text) => new DOMParser().parseFromString(text, "text/html");
let busy = false;
let lastTap = {};
let lastLetter = -Infinity; // of words that are being typed outside any field
let shown;

// What is typed or ticked is a draft until its form is saved, and outlives leaving the page.
const held = (field) => (field.type === "checkbox" ? "checked" : "value");
const asServed = (field) => (field.type === "checkbox" ? field.defaultChecked : field.defaultValue ?? "");

function draftName(field) {
  const own = field.type === "checkbox" ? field.value : field.form.dataset.draft;
  return [location.pathname, field.form.getAttribute("action").split("?")[0], field.id || field.name, own].join(" ");
}

function showDrafts() {
  for (const form of all("form")) {
    const fields = [...form.elements].filter((each) => each.matches(FIELDS));
    form.classList.toggle("unsaved", fields.some((each) => each[held(each)] !== asServed(each)));
  }
  const sum = one("#sum");
  if (!sum) return;
  const ticked = all("[data-points]:checked").map((box) => Number(box.dataset.points));
  const adjustment = Number(one("#adjustment").value.replace(",", ".").replace("−", "-")) || 0;
  const points = ticked.reduce((a, b) => a + b, adjustment);
  sum.textContent = Number(Math.min(Math.max(points, 0), sum.dataset.worth).toFixed(4));
}

function prepare() {
  const [pane, heading] = [one(".answer"), one(".here")];
  shown = address();
  for (const field of all(FIELDS)) {
    const draft = sessionStorage.getItem(draftName(field));
    if (draft !== null) field[held(field)] = JSON.parse(draft);
  }
  toPane();
  if (heading) {
    pane.scrollTop += heading.getBoundingClientRect().top - pane.getBoundingClientRect().top - 30;
  }
  showDrafts();
}

function show(page, url) {
  const isSame = url === location.href.split("#")[0];
  const [top, inPane, open] = [scrollY, one(".answer")?.scrollTop, all("details").map((each) => each.open)];
  if (!isSame) history.pushState(null, "", url);
  document.title = page.title;
  document.body.replaceWith(page.body);
  prepare();
  if (isSame && all("details").length === open.length) all("details").forEach((each, at) => (each.open = open[at]));
  if (isSame) one(".answer")?.scrollTo(0, inPane);
  scrollTo(0, isSame ? top : 0);
}

const warn = (text) => void (one("#warning").textContent = text);
const toPane = () => one(".answer")?.focus({ preventScroll: true }); // so that the arrows and the space bar scroll it

// The page moves on only once the server has answered. A refusal leaves even the cursor in place.
async function load(url, options, drafts = []) {
  if (busy) return;
  busy = true;
  document.body.setAttribute("aria-busy", "true");
  try {
    const response = await fetch(url, options);
    const text = await response.text();
    if (!response.ok) {
      lastTap = {}; // nothing was done, so the next try is no double
      return warn(text);
    }
    drafts.forEach((name) => sessionStorage.removeItem(name));
    show(parsed(text), response.url);
    if (options) lastTap.at = performance.now(); // however long that took, nobody has read this page yet
  } catch {
    warn("The site did not answer, so this may not be saved. Start `autograder mark` again if it has stopped, and repeat it.");
  } finally {
    busy = false;
    document.body.removeAttribute("aria-busy");
  }
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const [form, button] = [event.target, event.submitter];
  // Any two verdicts make a double tap, as the second would go to an answer that nobody has read.
  const tap = { label: form.id || button?.textContent, at: event.timeStamp };
  if (busy) return;
  if (tap.label === lastTap.label && tap.at - lastTap.at < DOUBLE_TAP_MS && !form.matches(".harmless")) {
    return warn("That came too soon after the last one, and did nothing.");
  }
  lastTap = tap;
  const body = new URLSearchParams(new FormData(form, button));
  const sent = button?.matches(".plain") ? [] : [...form.elements].filter((each) => each.matches(FIELDS));
  load(button?.getAttribute("formaction") ?? form.getAttribute("action"), { method: "POST", body }, sent.map(draftName));
});

document.addEventListener("click", (event) => {
  // The second half of a double click may land on whatever the next page has in that place.
  const isSecond = event.detail > 1 && event.timeStamp - lastTap.at < 2 * DOUBLE_TAP_MS;
  if (isSecond && !event.target.closest(".harmless")) return event.preventDefault();
  const link = event.target.closest("a[data-key]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  load(link.href);
});

// Or the space bar would untick what the mouse has ticked, and Enter would fold what it opened.
document.addEventListener("focusin", ({ target }) => {
  if (target.matches(".desk :is(summary, [type=checkbox]):not(:focus-visible)")) toPane();
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const focus = event.target;
  const isTyping = focus.matches("textarea, select, input:not([type=checkbox])");
  if (event.key === "Escape") {
    lastLetter = -Infinity;
    focus.blur();
    return toPane();
  }
  if (event.key === "Enter") {
    if (event.shiftKey || focus.matches("a, button, summary")) return;
    if (isTyping && !focus.closest("#marking")) return;
  } else if (isTyping) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const named = (name) => all("[data-key]").find((each) => each.dataset.key.split(" ").includes(name));
  const control = named(event.shiftKey && key === "u" ? "Shift+u" : key);
  // A letter that is no shortcut starts a word that was meant for a field. The rest of it gives no marks.
  const isLetter = /^\p{L}$/u.test(key);
  const goesOn = event.timeStamp - lastLetter < WORD_GAP_MS && (key.length === 1 || key === "Enter");
  if (!isTyping && one("#marking") && (goesOn || (isLetter && (!control || (busy && control.matches(FIELDS)))))) {
    lastLetter = event.timeStamp;
    event.preventDefault();
    return warn("Those keys did nothing. To type a comment, wait a moment and press C.");
  }
  if (!control) return;
  event.preventDefault();
  // A key that is held down, or pressed early, must not mark an answer that nobody has seen.
  if (event.repeat || busy) return;
  if (control.matches("textarea, input[type=text]")) control.focus();
  else control.click();
});

document.addEventListener("input", ({ target }) => {
  // What is put back as it was is no draft, and must not hide a colleague's later change.
  if (target[held(target)] === asServed(target)) sessionStorage.removeItem(draftName(target));
  else sessionStorage.setItem(draftName(target), JSON.stringify(target[held(target)]));
  showDrafts();
});

// The files for the LMS follow in the background, and so does their list.
setInterval(async () => {
  if (!one("#files.behind")) return;
  const text = await fetch(location.href).then((response) => response.text(), () => "");
  const files = parsed(text).querySelector("#files");
  if (files && !files.matches(".behind")) one("#files")?.replaceWith(files);
}, 1000);

addEventListener("popstate", () => shown === address() || location.reload());
prepare();
