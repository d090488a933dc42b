// Follows links such as #compound=A-1&target=KIN1 and #plate=P1&run=2&well=B07.

import { showCard } from "./decks.js";
import { on } from "./dom.js";

const withoutBatch = (name) => name?.replace(/ \(batch .*\)$/s, "");

/** Last week's link may lack a batch or a group that this report has, or name one that it lacks. */
function nearestCard(wanted) {
  const [kind] = wanted.keys();
  let nearest = null;
  let mostShared = -1;
  for (const card of document.querySelectorAll(".hookfit article[id]")) {
    const own = new URLSearchParams(card.id);
    if (!own.has(kind) || withoutBatch(own.get(kind)) !== withoutBatch(wanted.get(kind))) continue;
    const shared = [...wanted].filter(([name, value]) => own.get(name) === value).length;
    if (shared > mostShared) [nearest, mostShared] = [card, shared];
  }
  return nearest;
}

async function follow(hash) {
  if (!hash.includes("=")) return;
  const wanted = new URLSearchParams(hash.slice(1));
  const card = document.getElementById(hash.slice(1)) ?? nearestCard(wanted);
  if (!card) return;
  await showCard(card);
  (card.closest(".packed") ?? card).scrollIntoView();
  card.focus({ preventScroll: true });
  card.dispatchEvent(new CustomEvent("hookfit:reached", { bubbles: true, detail: wanted }));
}

export function followLinks() {
  // A click on the link already in the address bar changes no hash.
  on("click", "a[href]", (link) => {
    if (link.getAttribute("href") === location.hash) follow(location.hash);
  });
  window.addEventListener("hashchange", () => follow(location.hash));
  follow(location.hash);
}
