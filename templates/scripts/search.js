// searchFor(query) hides whatever does not match, marks the matches, and returns their number.
const searchFor = (() => {
  const MOST_MARKED = 100, MOST_MARKS = 50; // Items, and marks in each; thousands would make typing lag.
  const MOST_UNFOLDED = 3;
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const nameOf = (column) => column.querySelector("th a").textContent.trim().toLowerCase();
  const columns = all(".columns > tbody");
  const texts = new Map();
  let undo = [];

  // The text nodes with their offsets in one string, in which only <wbr> parts no words.
  function read(element) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const nodes = [];
    let text = "";
    for (let node; (node = walker.nextNode()); ) {
      if (node.parentElement.closest(".handles button, .chart > button, .js-plotly-plot")) continue;
      if (node.previousSibling?.nodeName !== "WBR") text += "\n";
      nodes.push([node, text.length]);
      text += node.data;
    }
    return [text, nodes];
  }

  function holds(element, patterns) {
    if (!texts.has(element)) texts.set(element, read(element)[0]);
    return patterns.every((pattern) => texts.get(element).search(pattern) >= 0);
  }

  function flag(element, name) {
    if (element.classList.contains(name)) return;
    element.classList.add(name);
    undo.push(() => element.classList.remove(name));
  }

  // An item stands or falls whole. So does a table whose header matches, and any block without items.
  function sift(element, patterns) {
    const header = element.querySelector(":scope > thead");
    const whole = element.matches(".item") || !element.querySelector(".item");
    const headed = !whole && header && holds(header, patterns);
    const parts = () => [...element.children].filter((child) => !child.matches("h2, h3:not(.minor), thead, fieldset"));
    const titles = whole ? [] : all(":scope > :is(h2, h3:not(.minor))", element);
    let found = [];
    if (headed || titles.some((title) => holds(title, patterns))) found = [element];
    else if (!whole) found = parts().flatMap((part) => sift(part, patterns));
    else if (!element.hidden && holds(element, patterns)) found = [element];
    if (!found.length) flag(element, "unmatched");
    return found;
  }

  function mark(element, patterns) {
    const [text, nodes] = read(element);
    const any = new RegExp(patterns.map((pattern) => pattern.source).join("|"), "giu");
    const matches = [...text.matchAll(any)].slice(0, MOST_MARKS).reverse();
    let last = nodes.length - 1; // Backwards, so that splitting a node moves no earlier offset.
    for (const { 0: match, index } of matches) {
      while (nodes[last][1] >= index + match.length) last--;
      for (let i = last; i >= 0 && nodes[i][1] + nodes[i][0].length > index; i--) {
        const [node, start] = nodes[i];
        const drawn = node.parentElement instanceof SVGElement;
        const wrapper = document.createElementNS(node.parentElement.namespaceURI, drawn ? "tspan" : "mark");
        node.splitText(Math.min(index + match.length - start, node.length));
        const piece = node.splitText(Math.max(index - start, 0));
        wrapper.classList.add("mark");
        piece.replaceWith(wrapper);
        wrapper.append(piece);
      }
    }
    undo.push(() => {
      for (const wrapper of all(".mark", element)) wrapper.replaceWith(...wrapper.childNodes);
      element.normalize();
    });
  }

  function moveAfter(element, leader) {
    const previous = element.previousSibling;
    if (leader === element) return;
    leader.after(element);
    undo.push(() => previous.after(element));
  }

  return (query) => {
    for (const step of undo.reverse()) step();
    undo = [];
    query = query.trim().toLowerCase();
    document.body.classList.toggle("searching", query !== "");
    if (!query) return 0;
    // A column's name matches only whole, so that "age" is not found in "leakage", nor V1 in V10.
    const named = columns.find((column) => nameOf(column) === query);
    const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    const sources = named
      ? [`(?<![\\p{L}\\p{N}])${literal(query)}(?![\\p{L}\\p{N}])`]
      : query.split(/\s+/).map(literal);
    const patterns = sources.map((source) => new RegExp(source, "iu"));
    const found = all("main > section").flatMap((section) => sift(section, patterns));
    if (named || columns.some((column) => nameOf(column).includes(query))) {
      moveAfter(document.getElementById("columns"), document.getElementById("summary"));
    }
    if (named) moveAfter(named, named.parentNode.tHead);
    for (const element of new Set([...(named ? [named] : []), ...found.slice(0, MOST_MARKED)])) {
      if (named || query.length > 1) mark(element, patterns);
    }
    if (named) flag(named, "open");
    // A match that is folded away would look like none.
    const folded = (selector) => all(selector).filter((part) => part.querySelector(".mark"));
    const places = named ? [] : folded(".place");
    for (const place of places.length > MOST_UNFOLDED ? [] : places) flag(place.parentNode, "open");
    for (const rest of folded(".rest")) flag(rest, "open");
    for (const details of folded("details:not([open])")) {
      details.open = true;
      undo.push(() => { details.open = false; });
    }
    return found.length;
  };
})();
