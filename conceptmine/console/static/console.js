// What every page gains from a script. All pages work without it.

const SUGGESTION_DELAY_MS = 150;

/** Whether a key press is meant for a field or for the browser, and so is no shortcut. */
export function isTyping(event) {
  const field = event.target.closest("input:not([type=checkbox]), textarea, dialog");
  return Boolean(field) || event.ctrlKey || event.metaKey || event.altKey;
}

export async function readPage(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

document.addEventListener("keydown", (event) => {
  const search = document.getElementById("search");
  if (event.key === "Escape" && event.target === search) {
    search.blur();
  } else if (event.key === "/" && search && !isTyping(event)) {
    event.preventDefault();
    search.focus();
    search.select();
  }
});

let waiting;
document.addEventListener("input", ({ target: field }) => {
  if (!field.list) return;
  clearTimeout(waiting);
  waiting = setTimeout(async () => {
    const response = await fetch(`/suggestions?${new URLSearchParams({ search: field.value })}`);
    field.list?.replaceChildren(...(await readPage(response)).querySelectorAll("option"));
  }, SUGGESTION_DELAY_MS);
});

// On a narrow screen the menu scrolls sideways. `scrollIntoView` would also move where Tab starts.
const here = document.querySelector(".side [aria-current]");
if (here) here.parentElement.scrollLeft = here.offsetLeft - innerWidth / 3;
