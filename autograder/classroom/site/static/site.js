// Keys, and saving without leaving the page. Every form and link also works without this file.
"use strict";

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const address = () => location.pathname + location.search;
let busy = false;
let shown;

function prepare() {
  const [pane, heading] = [one(".answer"), one(".here")];
  shown = address();
  pane?.focus({ preventScroll: true }); // so that the arrows and the space bar scroll it
  if (heading) {
    pane.scrollTop += heading.getBoundingClientRect().top - pane.getBoundingClientRect().top - 30;
  }
  addUp();
}

function addUp() {
  const sum = one("#sum");
  if (!sum) return;
  const ticked = all("[data-points]:checked").map((box) => Number(box.dataset.points));
  const adjustment = Number(one("#adjustment").value.replace(",", ".").replace("−", "-")) || 0;
  const points = ticked.reduce((a, b) => a + b, adjustment);
  sum.textContent = Number(Math.min(Math.max(points, 0), sum.dataset.worth).toFixed(4));
}

function warn(text) {
  document.activeElement.blur();
  one("#warning").textContent = text;
  one("#warning").scrollIntoView({ block: "nearest" });
}

// The page moves on only once the server has answered, so nothing typed is lost to a failure.
async function load(url, options) {
  if (busy) return;
  busy = true;
  document.body.setAttribute("aria-busy", "true");
  try {
    const response = await fetch(url, options);
    const text = await response.text();
    if (!response.ok) return warn(text);
    const page = new DOMParser().parseFromString(text, "text/html");
    if (response.url !== location.href) history.pushState(null, "", response.url);
    document.title = page.title;
    document.body.replaceWith(page.body);
    scrollTo(0, 0);
    prepare();
  } catch {
    warn("The site did not answer, so this may not be saved. Start `autograder mark` again if it has stopped, and repeat it.");
  } finally {
    busy = false;
    document.body.removeAttribute("aria-busy");
  }
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const body = new URLSearchParams(new FormData(event.target, event.submitter));
  load(event.submitter?.getAttribute("formaction") ?? event.target.getAttribute("action"), { method: "POST", body });
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-key]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  load(link.href);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const focus = event.target;
  const isTyping = focus.matches("textarea, select, input:not([type=checkbox])");
  if (event.key === "Escape") return focus.blur();
  if (event.key === "Enter") {
    if (event.shiftKey || focus.matches("a, button, summary")) return;
    if (isTyping && !focus.closest("#marking")) return;
  } else if (isTyping) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const control = all("[data-key]").find((each) => each.dataset.key.split(" ").includes(key));
  if (!control) return;
  event.preventDefault();
  // A key that is held down, or pressed early, must not mark an answer that nobody has seen.
  if (event.repeat || busy) return;
  if (control.matches("textarea, input[type=text]")) control.focus();
  else control.click();
});

document.addEventListener("input", addUp);
addEventListener("popstate", () => shown === address() || location.reload());
prepare();
