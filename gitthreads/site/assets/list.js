// Search and filters for a list, kept in the URL. The list's own script calls showRows.
"use strict";

const ROWS_AT_A_TIME = 40;
const [form, list, count, clear, none, more] = ["filters", "rows", "count", "clear", "none", "more"]
  .map((id) => document.getElementById(id));
const folders = document.querySelectorAll(".folders button");
let rows = null;
let found = [];
let words = [];

// Without accents, letter case, curly quotes or the marks around code.
const folded = (text) => text.normalize("NFD").toLowerCase().replace(/[\u0300-\u036f`]/g, "")
  .replace(/[‘’ʼ]/g, "'").replace(/[“”„]/g, '"').replace(/ς/g, "σ");

// For each place in the folded text, the place in the text. A Korean letter folds to two or three.
function places(text) {
  const found = [];
  let at = 0;
  for (const letter of text) {
    for (let count = folded(letter).length; count; count--) found.push(at);
    at += letter.length;
  }
  return [...found, at];
}

function showRows(all) {
  rows = all;
  update(history.state?.shown); // as many as there were before Back or a reload
}

function readAddress() {
  const asked = new URLSearchParams(location.search);
  form.elements.q.value = asked.get("q") ?? "";
  for (const select of form.querySelectorAll("select")) {
    let value = asked.get(select.name) ?? "";
    if (select.name === "tag" && ![...select.options].some((option) => option.value === value)) {
      value = value.toUpperCase().toLowerCase(); // as the tags are, with ss for ß
    }
    select.value = value;
    // A value that no row has must find nothing, not everything.
    if (select.value !== value) select.add(new Option(`${value} (0)`, value, false, true));
    select.hidden &&= !value;
  }
}

function chosen() {
  return [...new FormData(form)].filter(([, value]) => value);
}

function update(shown) {
  if (!rows) return;
  const filters = chosen().filter(([name]) => name !== "q");
  const query = folded(form.elements.q.value).replace(/\s+/g, " ");
  words = [...query.matchAll(/"([^"]+)"|[^\s"]+/g)].map((match) => match[1] ?? match[0]);
  found = rows.filter((row) => filters.every(([name, value]) => row[name].includes(value)));
  if (words.length) found = search(found);
  const { noun, nouns } = count.dataset;
  const total = `${rows.length.toLocaleString("en")} ${rows.length === 1 ? noun : nouns}`;
  clear.hidden = !chosen().length;
  count.textContent = clear.hidden ? total : `${found.length.toLocaleString("en")} of ${total}`;
  for (const button of folders) button.ariaPressed = button.value === form.elements.folder.value;
  list.hidden = !found.length;
  none.hidden = !list.hidden;
  list.replaceChildren();
  showUpTo(shown ?? ROWS_AT_A_TIME);
}

// The rows that hold every word; first those that hold them in their name.
function search(candidates) {
  const named = [];
  const others = [];
  for (const row of candidates) {
    row.foldedName ??= folded(row.name);
    row.foldedText ??= folded(row.parts.map(([text]) => text).join("\n"));
    const missing = words.filter((word) => !row.foldedName.includes(word));
    if (!missing.length) named.push(row);
    else if (missing.every((word) => row.foldedText.includes(word))) others.push(row);
  }
  return named.concat(others);
}

function showUpTo(shown) {
  for (const row of found.slice(list.children.length, shown)) {
    list.insertAdjacentHTML("beforeend", row.html); // escaped when the site was built
    if (words.length) showMatch(list.lastElementChild, row);
  }
  more.hidden = list.children.length >= found.length;
  highlight();
}

// Put the passage that holds most of the words in place of the row's summary, linked to its entry.
function showMatch(item, row) {
  let best = { hits: [] };
  for (const [text, anchor] of row.parts) {
    const plain = folded(text);
    const hits = words.map((word) => plain.indexOf(word)).filter((at) => at >= 0);
    if (hits.length > best.hits.length) best = { anchor, text, hits };
  }
  if (!best.text) return;
  const first = places(best.text)[Math.min(...best.hits)];
  const start = first < 70 ? 0 : Math.max(first - 70, best.text.lastIndexOf(" ", first - 50) + 1);
  const end = Math.max(first + 130, `${best.text} `.lastIndexOf(" ", first + 170));
  const link = document.createElement("a");
  link.href = `${item.querySelector("a.title").getAttribute("href")}#${best.anchor}`;
  link.textContent = (start ? "…" : "") + best.text.slice(start, end) + (end < best.text.length ? "…" : "");
  item.querySelector(".gist").replaceChildren(link);
}

function highlight() {
  if (!CSS.highlights) return;
  const marks = new Highlight();
  const walker = document.createTreeWalker(list, NodeFilter.SHOW_TEXT);
  while (words.length && walker.nextNode()) {
    const node = walker.currentNode;
    const text = folded(node.data);
    const held = words.filter((word) => text.includes(word));
    const place = held.length && places(node.data);
    for (const word of held) {
      for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
        const range = { startOffset: place[at], endOffset: place[at + word.length] };
        marks.add(new StaticRange({ startContainer: node, endContainer: node, ...range }));
      }
    }
  }
  CSS.highlights.set("match", marks);
}

function changed() {
  update();
  const query = new URLSearchParams(chosen()).toString();
  history.replaceState(null, "", query ? `?${query}` : location.pathname);
}

form.addEventListener("input", changed);
for (const button of folders) {
  button.addEventListener("click", () => {
    form.elements.folder.value = button.value;
    changed();
  });
}
form.addEventListener("submit", (event) => event.preventDefault());
clear.addEventListener("click", () => {
  form.reset();
  form.elements.q.focus();
  changed();
});
more.addEventListener("click", () => {
  const first = list.children.length;
  showUpTo(first + ROWS_AT_A_TIME);
  history.replaceState({ shown: list.children.length }, "");
  list.children[first].querySelector(".title, .source").focus();
});
readAddress();
