// The keyboard. Every key presses a control that is on the page, named by its
// data-key or data-go, so the desk does all the same without this script.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const list = document.querySelector("[data-list]");
const rows = all(".row");
const box = (row) => row?.querySelector("input");
const selected = () => rows.filter((row) => box(row)?.checked);

let current = null;
let going = false;
// The row that a decision selected for want of a selection.
let implied = null;

function moveTo(row, focus = true) {
  if (!row) return;
  current?.classList.remove("current");
  current = row;
  row.classList.add("current");
  if (focus) {
    row.querySelector("a").focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }
  showSelection();
}

function showSelection() {
  const label = document.querySelector("[data-selected]");
  if (!label) return;
  const count = selected().length;
  label.textContent = count ? `${count} selected` : current?.dataset.case ?? "";
  const whole = document.querySelector("[data-all]");
  whole.checked = count === rows.length;
  whole.indeterminate = count > 0 && !whole.checked;
}

function remember(row) {
  sessionStorage.setItem("case", row?.dataset.case ?? "");
}

function watchList() {
  list.addEventListener("change", ({ target }) => {
    if (target.matches("[data-all]")) rows.forEach((row) => (box(row).checked = target.checked));
    showSelection();
  });
  list.addEventListener("focusin", ({ target }) => moveTo(target.closest(".row"), false));
  list.addEventListener("click", ({ target }) => {
    if (target.closest(".row a")) remember(target.closest(".row"));
    if (target.closest("[data-decides]") && !selected().length && current) {
      implied = current;
      box(implied).checked = true;
    }
  });
  // After a decision, the cursor is on the case that followed those decided.
  list.addEventListener("submit", () => {
    const last = rows.indexOf(selected().at(-1));
    remember(rows[last + 1] ?? rows.findLast((row) => !box(row).checked));
  });
  const remembered = rows.find((row) => row.dataset.case === sessionStorage.getItem("case"));
  sessionStorage.removeItem("case");
  moveTo(remembered, true);
}

function watchDialogs() {
  for (const dialog of all("[popover]")) {
    dialog.addEventListener("beforetoggle", ({ newState }) => {
      if (newState === "closed" && implied) {
        box(implied).checked = false;
        implied = null;
        showSelection();
      }
    });
    dialog.addEventListener("focusin", ({ target }) => target.type === "text" && target.select());
  }
}

// A second press while a form is on its way would be refused as stale.
function submitOnce() {
  let sent = false;
  document.addEventListener("submit", (event) => {
    if (event.target.method !== "post") return;
    if (sent) event.preventDefault();
    sent = true;
    setTimeout(() => (sent = false), 3000);
  });
  window.addEventListener("pageshow", () => (sent = false));
}

function whileTyping(event) {
  const { key, target } = event;
  const dialog = target.closest("[popover]");
  if (key === "Escape" && !dialog) target.blur();
  if (key !== "Enter" || event.isComposing) return;
  if (target.matches("textarea") ? event.ctrlKey || event.metaKey : dialog && target.matches("input")) {
    event.preventDefault();
    (dialog ?? target.form)?.querySelector("[data-submits]")?.click();
  }
}

function press(attribute, key) {
  const control = all(`[${attribute}]`).find((element) => element.getAttribute(attribute) === key);
  if (control?.matches("textarea, [type=search]")) control.focus();
  else control?.click();
  return Boolean(control);
}

function command({ key, repeat }) {
  if (going) {
    going = false;
    return press("data-go", key);
  }
  if (rows.length && (key === "j" || key === "k")) {
    moveTo(rows[current ? rows.indexOf(current) + (key === "j" ? 1 : -1) : 0]);
    return true;
  }
  // A key that is held down must not decide one case after another.
  if (repeat) return false;
  if (key === "g") return (going = true);
  if (key === "x" && box(current)) {
    box(current).click();
    return true;
  }
  return press("data-key", key);
}

const keysOn = document.getElementById("keys-on");
keysOn.checked = localStorage.getItem("keys") !== "off";
keysOn.addEventListener("change", () => localStorage.setItem("keys", keysOn.checked ? "on" : "off"));

document.addEventListener("keydown", (event) => {
  if (event.target.matches("textarea, select, input:not([type=checkbox])")) return whileTyping(event);
  const chord = event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
  if (chord || !keysOn.checked || document.querySelector(":popover-open")) return;
  if (command(event)) event.preventDefault();
});

// A refused form is answered at the form's address; a reload should get the page.
if (document.body.dataset.here) history.replaceState(null, "", document.body.dataset.here);
if (list) watchList();
watchDialogs();
submitOnce();
