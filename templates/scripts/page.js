// Search, the severity filter, sorting and navigation. The page reads well without any of it.
(() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const search = document.getElementById("search");
  const severities = all("#severities input");
  const texts = new Map();

  function textOf(item) {
    if (!texts.has(item)) {
      const copy = item.cloneNode(true);
      for (const part of all("svg, button", copy)) part.remove();
      texts.set(item, copy.textContent.toLowerCase());
    }
    return texts.get(item);
  }

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const off = new Set(severities.filter((box) => !box.checked).map((box) => box.value));
    let matches = 0;
    for (const item of all(".item, .minor")) {
      const found = words.every((word) => textOf(item).includes(word));
      item.hidden = !found || off.has(item.dataset.severity);
      matches += !item.hidden && item.matches(".item");
    }
    for (const section of all("main > section")) {
      section.hidden = words.length > 0 && !section.querySelector(".item:not([hidden])");
    }
    document.body.classList.toggle("searching", words.length > 0);
    const count = `${matches || "No"} ${matches === 1 ? "match" : "matches"}`;
    document.getElementById("matches").textContent = words.length ? count : "";
  }

  // A link must never lead to something that a filter hides.
  function reveal(hash) {
    const target = document.getElementById(hash.slice(1));
    if (!target) return;
    const item = target.closest(".item") ?? target; // A member of a group is hidden with its lead.
    if (search.value || item.hidden) {
      search.value = "";
      for (const box of severities) box.checked ||= box.value === item.dataset.severity;
      filter();
    }
    if (target.matches(".brief")) target.querySelector("details").open = true;
  }

  function sortKey(cell) {
    const text = (cell.dataset.sort ?? cell.textContent).trim();
    if (!cell.matches(".n")) return text;
    const figure = parseFloat(text.replace(/[,≈<>]/g, "").replace("−", "-"));
    return Number.isNaN(figure) ? null : figure;
  }

  function sort(header) {
    const body = header.closest("table").tBodies[0];
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const { compare } = new Intl.Collator("en", { numeric: true });
    const keyed = [...body.rows].map((row) => [sortKey(row.cells[header.cellIndex]), row]);
    keyed.sort(([a], [b]) => {
      if (a === null || b === null) return (a === null) - (b === null);
      return sign * (typeof a === "number" ? a - b : compare(a, b));
    });
    body.append(...keyed.map(([, row]) => row));
  }

  for (const header of all(".sortable thead th:not([data-unsorted])")) {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    button.addEventListener("click", () => sort(header));
    header.append(button);
  }

  for (const control of all("#search, #severities")) {
    control.hidden = false;
    control.addEventListener("input", filter);
  }
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      search.focus();
    }
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (link) reveal(link.hash);
  });
  reveal(location.hash);

  const inView = new IntersectionObserver(
    (entries) => {
      const current = entries.findLast((entry) => entry.isIntersecting);
      for (const link of current ? all("nav a") : []) {
        if (link.hash === `#${current.target.id}`) link.setAttribute("aria-current", "true");
        else link.removeAttribute("aria-current");
      }
    },
    { rootMargin: "-15% 0px -84% 0px" },
  );
  for (const section of all("main > *")) inView.observe(section);
})();
