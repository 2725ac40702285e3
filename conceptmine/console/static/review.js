// The review queue by keyboard. It posts the page's own forms, and swaps in the page that comes back.

import { isTyping, readPage } from "./console.js";

const dialog = document.getElementById("naming");
const nameField = dialog.querySelector("input");
const queue = () => document.getElementById("queue");
const rows = () => [...queue().querySelectorAll("li[data-id]:not([hidden])")];
const box = (row) => row.querySelector("input");
const selected = () => rows().filter((row) => box(row).checked);
const current = () => rows().find((row) => row.classList.contains("current"));
const targets = () => (selected().length ? selected() : [current()].filter(Boolean));

// Undo takes back this tab's own decisions, never a colleague's.
const made = JSON.parse(sessionStorage.getItem("decisions") ?? "[]");
// Requests go one after another, so that quick key presses keep their order.
let latest = Promise.resolve();
let pending = 0;
let naming;

function moveTo(row, { focus = true } = {}) {
  for (const other of queue().querySelectorAll(".current")) other.classList.remove("current");
  row?.classList.add("current");
  if (focus && row && !dialog.open) {
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }
}

function step(distance) {
  moveTo(rows()[rows().indexOf(current()) + distance] ?? current());
}

function select(chosen, checked) {
  for (const row of chosen) box(row).checked = checked;
  const count = selected().length;
  if (!rows().length) return;
  document.getElementById("selected").textContent = count ? `· ${count} selected` : "";
  document.getElementById("all").checked = count === rows().length;
}

function warn(message) {
  const toast = Object.assign(document.createElement("p"), { className: "toast failed", textContent: message });
  document.getElementById("notice").replaceChildren(toast);
}

/** Show the fresh queue. The cursor stays on its concept, so that no key lands on an unseen one. */
function swapIn(page, wanted) {
  const place = Math.max(rows().indexOf(current()), 0);
  const ids = [wanted, current()?.dataset.id];
  const ticked = selected().map((row) => row.dataset.id);
  const focus = document.activeElement.id !== "search";
  queue().replaceWith(page.getElementById("queue"));
  const kept = ids.map((id) => rows().find((row) => row.dataset.id === id)).find(Boolean);
  moveTo(kept ?? rows()[place] ?? rows().at(-1), { focus });
  select(rows().filter((row) => ticked.includes(row.dataset.id)), true);
}

/** Returns the page that came back, or throws an error that says why the server refused. */
async function post(address, fields) {
  const body = new URLSearchParams([...fields, ["back", queue().dataset.address]]);
  const response = await fetch(address, { method: "POST", body }).catch(() => {
    throw new Error("The server did not answer. Reload the page to see what was saved.");
  });
  if (response.status === 401) throw new Error("You are signed out. Reload the page to sign in.");
  const page = await readPage(response);
  if (!response.ok) throw new Error(page.getElementById("refusal")?.textContent ?? "The server failed.");
  document.getElementById("notice").replaceChildren(...page.getElementById("notice").childNodes);
  return page;
}

function inTurn(request, onFailure = warn) {
  pending += 1;
  queue().ariaBusy = "true";
  latest = latest.then(request).then(
    ({ page, wanted }) => pending === 1 && swapIn(page, wanted),
    (error) => onFailure(error.message),
  ).finally(() => {
    pending -= 1;
    queue().ariaBusy = String(pending > 0);
    sessionStorage.setItem("decisions", JSON.stringify(made));
  });
}

async function decide(action, chosen, fields = []) {
  const page = await post(`/decisions/${action}`, [...chosen.map((row) => ["id", row.dataset.id]), ...fields]);
  const number = document.querySelector(".toast")?.dataset.number;
  if (number) made.push(number);
  return { page };
}

function judge(action, chosen) {
  if (!chosen.length) return;
  const place = rows().indexOf(chosen[0]);
  for (const row of chosen) row.hidden = true;
  moveTo(rows()[place] ?? rows().at(-1));
  inTurn(() => decide(action, chosen), (message) => {
    for (const row of chosen) row.hidden = false;
    warn(message);
  });
}

function undo(number) {
  inTurn(async () => {
    number ??= made.at(-1);
    if (!number) throw new Error("Nothing to undo in this tab. Earlier decisions are under History.");
    if (made.includes(number)) made.splice(made.indexOf(number), 1);
    const page = await post(`/decisions/${number}/undo`, []);
    return { page, wanted: document.querySelector(".toast").dataset.concept };
  });
}

function askForName(action, chosen) {
  if (!chosen.length) return;
  if (action === "rename" && chosen.length > 1) return warn("Rename one concept at a time, or merge them.");
  naming = { action, chosen };
  const names = chosen.map((row) => row.dataset.name);
  const subject = names.length > 1 ? `${names.length} concepts` : `“${names[0]}”`;
  const isMerge = action === "merge";
  document.getElementById("question").textContent = isMerge ? `Merge ${subject} into` : `Rename ${subject} to`;
  document.getElementById("problem").textContent = "";
  document.getElementById("suggestions").replaceChildren(...names.slice(1).map((name) => new Option(name)));
  nameField.setAttribute("list", isMerge ? "suggestions" : "");
  nameField.value = isMerge && names.length === 1 ? "" : names[0];
  dialog.showModal();
  nameField.select();
}

dialog.addEventListener("submit", (event) => {
  event.preventDefault();
  const { action, chosen } = naming;
  inTurn(async () => {
    const result = await decide(action, chosen, [["name", nameField.value]]);
    dialog.close();
    select(chosen, false);
    return result;
  }, (message) => (document.getElementById("problem").textContent = message));
});
document.getElementById("cancel").addEventListener("click", () => dialog.close());

const ACTIONS = {
  approve: (chosen) => judge("approve", chosen),
  block: (chosen) => judge("block", chosen),
  rename: (chosen) => askForName("rename", chosen),
  merge: (chosen) => askForName("merge", chosen),
  undo: () => undo(),
};
const MOVES = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
const KEYS = {
  a: ACTIONS.approve,
  b: ACTIONS.block,
  r: ACTIONS.rename,
  m: ACTIONS.merge,
  u: ACTIONS.undo,
  x: () => current() && select([current()], !box(current()).checked),
  "*": () => select(rows(), selected().length < rows().length),
  Escape: () => select(rows(), false),
  o: () => current()?.querySelector("a").click(),
};

document.addEventListener("keydown", (event) => {
  if (isTyping(event) || !(event.key in MOVES || event.key in KEYS)) return;
  event.preventDefault();
  if (event.key in MOVES) step(MOVES[event.key]);
  // A key that is held down must not decide on one concept after another.
  else if (!event.repeat) KEYS[event.key](targets());
});

document.addEventListener("click", (event) => {
  const row = event.target.closest("li[data-id]");
  const action = event.target.closest("[data-action]")?.dataset.action;
  const toast = event.target.closest(".toast button")?.form;
  if (action || toast) event.preventDefault();
  // Nor must a double click, whose second half lands on the row that has moved up.
  if (action && event.detail < 2) ACTIONS[action](row ? [row] : targets());
  else if (toast) undo(toast.dataset.number);
});
document.addEventListener("focusin", ({ target }) => {
  const row = target.closest("li[data-id]");
  if (row) moveTo(row, { focus: false });
});
document.addEventListener("change", ({ target }) => select(target.id === "all" ? rows() : [], target.checked));

moveTo(rows()[0], { focus: false });
