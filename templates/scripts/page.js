// The filters, links and history. The page reads well without any script.
(() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const search = document.getElementById("search");
  const severities = all("#severities input");
  const unticked = () => severities.filter((box) => !box.checked).map((box) => box.value);
  document.body.classList.add("scripted");

  function filter() {
    for (const item of all("[data-severity]")) item.hidden = unticked().includes(item.dataset.severity);
    const matches = searchFor(search.value);
    const count = `${matches || "No"} ${matches === 1 ? "match" : "matches"}`;
    document.getElementById("matches").textContent = search.value.trim() ? count : "";
  }

  // Each entry of the history keeps its filters, so that Back shows what was there.
  function remember(address = location.href) {
    history.replaceState({ query: search.value, unticked: unticked() }, "", address);
  }

  // A link must never lead to something that is filtered or folded away.
  function reveal(hash) {
    const target = document.getElementById(hash.slice(1));
    if (!target) return null;
    const item = target.closest(".item") ?? target; // A member of a group is hidden with its lead.
    if (search.value || item.hidden) {
      search.value = "";
      for (const box of severities) box.checked ||= box.value === item.dataset.severity;
      filter();
    }
    const details = target.matches(".brief") ? target.querySelector("details") : target.nextElementSibling;
    for (const part of [details, target.closest("details")]) if (part?.matches("details")) part.open = true;
    if (target.matches("tbody, .rest")) target.classList.add("open");
    return target;
  }

  function arrive() {
    const left = history.state;
    if (left) {
      search.value = left.query;
      for (const box of severities) box.checked = !left.unticked.includes(box.value);
      filter();
    }
    const target = reveal(location.hash);
    if (!left && !target?.matches(".rest")) target?.scrollIntoView();
    remember();
  }

  for (const control of all("#search, #severities")) {
    control.hidden = false;
    control.addEventListener("input", () => {
      filter();
      if (control === search) scrollTo(0, 0);
      // Without its fragment, pasting the same link again is a move that the page hears of.
      remember(location.href.split("#")[0]);
    });
  }
  addEventListener("popstate", arrive);
  arrive();

  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      search.focus();
    }
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    const row = event.target.closest(".columns > tbody > :first-child");
    const column = row && (!link || link.closest("th")) ? row.parentNode : null;
    const unfolded = column ?? (link?.matches(".rest > a") ? link.parentNode : null);
    if (event.ctrlKey || event.metaKey || (!link && !getSelection().isCollapsed)) return;
    if (unfolded) {
      event.preventDefault();
      unfolded.classList.toggle("open");
    } else if (link) reveal(link.hash);
  });

  for (const line of all("[data-accepts]")) {
    const entry = `accepted = [{ id = "${line.dataset.accepts}", reason = "REASON" }]`;
    for (const [label, text] of [["Copy", line.textContent], ["Copy for the config", entry]]) {
      const button = line.parentNode.appendChild(document.createElement("button"));
      button.textContent = label;
      button.title = text;
      button.hidden = !navigator.clipboard; // Absent over plain HTTP; a click selects the line.
      button.addEventListener("click", async () => {
        await navigator.clipboard.writeText(text);
        button.textContent = "Copied";
        setTimeout(() => { button.textContent = label; }, 1500);
      });
    }
  }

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
