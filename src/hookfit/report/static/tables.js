// Sorts and pages the tables.

const collator = new Intl.Collator("en", { numeric: true });
const isMissing = (value) => Number.isNaN(Number(value));
const missingLast = (sign) => (a, b) => isMissing(a) - isMissing(b) || sign * (a - b) || 0;
const { stripHtml } = DataTable.util;
// The types are set, never detected, or compounds named 007 and 1E5 would sort as numbers.
DataTable.type("estimate", {
  order: { asc: missingLast(1), desc: missingLast(-1) },
  search: stripHtml,
});
DataTable.type("words", {
  order: {
    asc: (a, b) => collator.compare(stripHtml(a), stripHtml(b)),
    desc: (a, b) => collator.compare(stripHtml(b), stripHtml(a)),
  },
  search: stripHtml,
});

export function makeSortable(element) {
  const long = element.tBodies[0].rows.length > 2 * element.dataset.pageLength;
  return new DataTable(element, {
    order: [],
    autoWidth: false,
    paging: long,
    lengthMenu: [10, 25, 100, 500],
    columns: [...element.tHead.rows[0].cells].map((heading) => ({
      type: heading.matches(".number") ? "estimate" : "words",
      orderable: !heading.matches(".picture, .action"),
      searchable: !heading.matches(".picture, .action"),
    })),
    language: {
      info: "_START_ to _END_ of _TOTAL_",
      infoFiltered: "",
      lengthMenu: "_MENU_ a page",
      search: "Find",
      zeroRecords: "No row matches.",
    },
    layout: {
      topStart: null,
      topEnd: long ? "search" : null,
      bottomStart: long ? ["pageLength", "info"] : null,
      bottomEnd: long ? "paging" : null,
    },
  });
}

/** The table of the section that holds this element. Its rows keep their first order as indexes. */
export const tableBeside = (element) =>
  new DataTable.Api(element.closest(".hookfit").querySelector("table.sortable"));

/** Paper has no buttons for the next page. */
export function printAllRows() {
  const paged = new Map();
  window.addEventListener("beforeprint", () => {
    for (const element of document.querySelectorAll(".hookfit table.dataTable")) {
      const table = new DataTable.Api(element);
      paged.set(table, table.page.info());
      table.page.len(-1).draw();
    }
  });
  window.addEventListener("afterprint", () => {
    for (const [table, { length, page }] of paged) table.page.len(length).page(page).draw(false);
    paged.clear();
  });
}
