// Sorts and pages the tables, and shows one card of a packed deck at a time.

const words = new Intl.Collator("en", { numeric: true });
const missingLast = (sign) => (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) || 0;
// The types are set, never detected, or compounds named 007 and 1E5 would sort as numbers.
DataTable.type("estimate", {
  order: { asc: missingLast(1), desc: missingLast(-1) },
  search: DataTable.util.stripHtml,
});
DataTable.type("words", {
  order: {
    asc: (a, b) => words.compare(DataTable.util.stripHtml(a), DataTable.util.stripHtml(b)),
    desc: (a, b) => words.compare(DataTable.util.stripHtml(b), DataTable.util.stripHtml(a)),
  },
  search: DataTable.util.stripHtml,
});

function makeSortable(element) {
  const menu = element.closest(".listing").querySelector(".groups");
  const long = element.tBodies[0].rows.length > 2 * element.dataset.pageLength;
  const table = new DataTable(element, {
    order: [],
    autoWidth: false,
    paging: long,
    lengthMenu: [10, 25, 100, 500],
    columns: [...element.tHead.rows[0].cells].map((heading) => ({
      type: heading.matches(".number") ? "estimate" : "words",
      orderable: !heading.matches(".picture"),
    })),
    language: { info: "_START_ to _END_ of _TOTAL_", lengthMenu: "_MENU_ a page", search: "Find" },
    layout: {
      topStart: menu,
      topEnd: long ? "search" : null,
      bottomStart: long ? ["pageLength", "info"] : null,
      bottomEnd: long ? "paging" : null,
    },
  });
  menu?.addEventListener("change", ({ target: { value } }) => {
    const inGroup = (text, cells, index) => table.row(index).node().dataset.group === value;
    table.search.fixed("group", value ? inGroup : null).draw();
  });
}

const cardsOf = (deck) => [...deck.querySelectorAll(":scope > article")];

async function show(card) {
  const deck = card.parentElement;
  const cards = cardsOf(deck);
  deck.dataset.wanted = card.id;
  if (card.dataset.packed) {
    const bytes = Uint8Array.from(atob(card.dataset.packed), (letter) => letter.charCodeAt(0));
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    card.innerHTML = await new Response(unpacked).text();
  }
  if (deck.dataset.wanted !== card.id) return;
  deck.querySelector(":scope > article:not([hidden])").hidden = true;
  card.hidden = false;
  deck.querySelector("output").value = `${cards.indexOf(card) + 1} of ${cards.length}`;
  deck.querySelectorAll(".stepper select").forEach((menu) => (menu.value = card.id));
}

function makeSteppable(deck) {
  const cards = cardsOf(deck);
  const stepper = deck.querySelector(".stepper");
  stepper.addEventListener("change", ({ target }) => show(cards[target.selectedIndex]));
  stepper.addEventListener("click", ({ target }) => {
    if (!target.dataset.step) return;
    const at = cards.findIndex((card) => card.id === deck.dataset.wanted);
    show(cards.at((at + Number(target.dataset.step)) % cards.length));
  });
  show(cards[0]);
}

async function follow(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target?.matches(".packed > article")) return;
  await show(target);
  target.parentElement.scrollIntoView();
}

// A notebook adds its sections one by one, and each calls this.
window.hookfitEnhance = () => {
  document.querySelectorAll(".hookfit table.sortable:not(.dataTable)").forEach(makeSortable);
  document.querySelectorAll(".hookfit .packed:not([data-wanted])").forEach(makeSteppable);
};
window.hookfitEnhance();
// A click on the link already in the address bar changes no hash.
document.addEventListener("click", ({ target }) => follow(target.closest?.("a")?.hash ?? ""));
window.addEventListener("hashchange", () => follow(location.hash));
follow(location.hash);
