// Sorts a table by the header that is clicked.
(() => {
  const NUMBER = /((?:(?<![\w.])[-−])?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]\d+)?)/;
  const { compare } = new Intl.Collator("en");

  // Text and numbers in turn, so that "481 rows" comes before "10,426 rows". Empty if unknown.
  function keyOf(cell) {
    const text = (cell.dataset.sort ?? cell.textContent).trim().replace(/^([≈<>≤+=$]|over )\s*/, "");
    const parts = /^[–-]?$/.test(text) ? [] : text.split(NUMBER);
    return parts.map((part, i) => (i % 2 ? +part.replaceAll(",", "").replace("−", "-") : part));
  }

  function order(a, b) {
    for (let i = 0; i < Math.min(a.length, b.length); i++) {
      const step = i % 2 ? a[i] - b[i] : compare(a[i], b[i]);
      if (step) return step;
    }
    return a.length - b.length;
  }

  function sort(header) {
    const table = header.closest("table");
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    // In the table of columns, a row and what it opens to make one body.
    const items = [...(table.matches(".columns") ? table.tBodies : table.tBodies[0].rows)];
    const keyed = items.map((item) => [keyOf((item.rows?.[0] ?? item).cells[header.cellIndex]), item]);
    keyed.sort(([a], [b]) => (a.length && b.length ? sign * order(a, b) : !a.length - !b.length));
    items[0].parentNode.append(...keyed.map(([, item]) => item));
  }

  for (const header of document.querySelectorAll(".sortable > thead th:not([data-unsorted])")) {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    button.title = "Sort by this";
    header.addEventListener("click", () => sort(header));
    header.append(button);
  }
})();
