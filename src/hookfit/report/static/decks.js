// Shows one card of a packed deck at a time.

import { unpack } from "./dom.js";

const cardsOf = (deck) => [...deck.querySelectorAll(":scope > article")];

export async function showCard(card) {
  const deck = card.parentElement;
  if (!deck.matches(".packed")) return;
  const cards = cardsOf(deck);
  deck.dataset.wanted = card.id;
  if (card.dataset.packed && !card.hasChildNodes()) {
    const body = await unpack(card.dataset.packed);
    // Another call may have unpacked it meanwhile, and the reader may be using it.
    if (!card.hasChildNodes()) card.innerHTML = body;
  }
  if (deck.dataset.wanted !== card.id) return;
  deck.querySelector(":scope > article:not([hidden])").hidden = true;
  card.hidden = false;
  deck.querySelector(".stepper output").value = `${cards.indexOf(card) + 1} of ${cards.length}`;
  for (const menu of deck.querySelectorAll(".stepper select")) menu.value = card.id;
  card.dispatchEvent(new Event("hookfit:shown", { bubbles: true }));
}

export function makeSteppable(deck) {
  const cards = cardsOf(deck);
  const stepper = deck.querySelector(".stepper");
  stepper.addEventListener("change", ({ target }) => showCard(cards[target.selectedIndex]));
  stepper.addEventListener("click", ({ target }) => {
    if (!target.dataset.step) return;
    const at = cards.findIndex((card) => card.id === deck.dataset.wanted);
    showCard(cards.at((at + Number(target.dataset.step)) % cards.length));
  });
  showCard(cards[0]);
}
