// Word search. User strings enter the DOM only as text nodes.

const [searchInput, heading, results, tooltip] = ["search", "word", "results", "tip"].map((id) =>
  document.getElementById(id),
);

function createElement(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function decodeTypedArray(base64, ArrayType) {
  return base64 === null ? null : new ArrayType(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)).buffer);
}

// `build_search_index` in words.py documents the fields.
const runs = JSON.parse(document.getElementById("data").textContent).map((run, index) => ({
  ...run,
  rows: new Map(run.words.map((word, row) => [word, row])),
  neighbors: decodeTypedArray(run.neighbors, Uint16Array),
  cosines: decodeTypedArray(run.cosines, Int8Array),
  polarities: decodeTypedArray(run.polarities, Float32Array),
  map: document.querySelector(`#map [data-run="${index}"] svg`),
}));

const normalizeQuery = (query) => query.trim().toLowerCase().normalize("NFKC").replace(/[’‘]/g, "'");
const findRow = (run, query) =>
  run.rows.get(query) ?? run.rows.get(query.trim()) ?? run.rows.get(normalizeQuery(query));
const formatHash = (word) => `#${new URLSearchParams({ word })}`;
const parseHashWord = (hash) => new URLSearchParams(hash.slice(1)).get("word");
const createWordLink = (word) => Object.assign(createElement("a", "word", word), { href: formatHash(word) });

function getNeighbors(run, row) {
  const indices = Array.from({ length: run.each }, (_, rank) => row * run.each + rank);
  return indices.map((index) => ({ row: run.neighbors[index], cosine: run.cosines[index] / 100 }));
}

// Optimal string alignment distance: insertions, deletions, substitutions and adjacent transpositions.
function computeEditDistance(source, target) {
  let [secondLastRow, lastRow] = [[], Array.from({ length: target.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= source.length; i++) {
    const row = [i];
    for (let j = 1; j <= target.length; j++) {
      const isTransposed =
        i > 1 && j > 1 && source[i - 1] === target[j - 2] && source[i - 2] === target[j - 1];
      const substitution = lastRow[j - 1] + (source[i - 1] !== target[j - 1]);
      row[j] = Math.min(
        lastRow[j] + 1,
        row[j - 1] + 1,
        substitution,
        isTransposed ? secondLastRow[j - 2] + 1 : Infinity,
      );
    }
    [secondLastRow, lastRow] = [lastRow, row];
  }
  return lastRow[target.length];
}

// Words within `maxDistance` edits of `query`, or with it as a prefix, sorted by distance, then frequency.
function findSuggestions(run, query) {
  const maxDistance = Math.min(2, Math.ceil((query.length - 1) / 3));
  const getDistance = (word) =>
    Math.min(
      word.startsWith(query) ? 1 : Infinity,
      Math.abs(word.length - query.length) <= maxDistance ? computeEditDistance(query, word) : Infinity,
    );
  const candidates = run.words
    .map((word) => [getDistance(word), word])
    .filter(([distance]) => distance <= Math.max(maxDistance, 1));
  const overlapping = candidates.filter(([, word]) => [...query].some((letter) => word.includes(letter)));
  return overlapping.sort(([a], [b]) => a - b).slice(0, 6).map(([, word]) => word);
}

function formatWordStats(run, row) {
  const polarity = run.polarities?.[row];
  return [
    run.polarities && `polarity ${polarity > 0 ? "+" : ""}${polarity.toFixed(2)}`,
    run.counts && `seen ${run.counts[row].toLocaleString("en")}×`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function renderNeighbor(run, { row, cosine }) {
  const strength = (run.polarities?.[row] ?? 0) / run.strong;
  const dot = createElement("span", `dot ${strength > 0 ? "positive" : "negative"}`);
  dot.style.setProperty("--share", `${Math.min(100, 100 * Math.abs(strength))}%`);
  dot.title = formatWordStats(run, row);
  return createElement(
    "li",
    "line",
    dot,
    createWordLink(run.words[row]),
    createElement("span", "figure", cosine.toFixed(2)),
  );
}

function renderUnknownWord(run, query) {
  const scope = `the ${run.words.length.toLocaleString("en")} commonest words, which are all that this page holds`;
  const links = findSuggestions(run, normalizeQuery(query))
    .flatMap((word) => [", ", createWordLink(word)])
    .slice(1);
  const message = run.total > run.words.length ? `It is not among ${scope}.` : "This run does not know the word.";
  return createElement("p", "caption", message, ...(links.length ? [" Did you mean ", ...links, "?"] : []));
}

function showWord(query) {
  const columns = runs.map((run) => {
    const row = findRow(run, query);
    const neighbors = row === undefined ? [] : getNeighbors(run, row);
    const highlighted = new Set([row, ...neighbors.map((neighbor) => neighbor.row)].map((row) => run.words[row]));
    queryAll("circle", run.map).forEach((dot) => dot.classList.toggle("ringed", highlighted.has(dot.dataset.word)));
    const column = createElement("div", "", ...(runs.length > 1 ? [createElement("h4", "", run.name)] : []));
    const lines = neighbors.map((neighbor) => renderNeighbor(run, neighbor));
    if (row === undefined) column.append(renderUnknownWord(run, query));
    else column.append(createElement("p", "caption", formatWordStats(run, row)), createElement("ol", "", ...lines));
    return column;
  });
  if (results.contains(document.activeElement)) heading.focus({ preventScroll: true });
  if (searchInput.value !== query) searchInput.value = query;
  heading.textContent = query.trim();
  results.replaceChildren(...(query.trim() ? columns : []));
}

// Typing a word adds one history entry, not one per keystroke.
let isTyping = false;

function updateHistory(word, shouldReplace) {
  if (location.protocol === "about:") return; // a notebook's iframe has no session history
  history[shouldReplace ? "replaceState" : "pushState"]({ word }, "", formatHash(word));
}

function scrollToResults() {
  heading.focus({ preventScroll: true });
  const navBottom = document.querySelector("nav").getBoundingClientRect().bottom;
  const [{ top }, { bottom }] = [heading, results].map((element) => element.getBoundingClientRect());
  if (top < Math.max(0, navBottom) || bottom > innerHeight) heading.closest("section").scrollIntoView();
}

// A URL whose fragment is a section restores the word that was displayed on its first visit.
function showWordFromUrl(fallback) {
  const word = parseHashWord(location.hash) ?? history.state?.word ?? fallback;
  const isNew = history.state === null;
  if (location.protocol !== "about:") history.replaceState({ word }, "");
  isTyping = false;
  showWord(word);
  if (isNew && parseHashWord(location.hash) !== null) scrollToResults();
}

searchInput.addEventListener("input", () => {
  updateHistory(searchInput.value, isTyping);
  isTyping = true;
  showWord(searchInput.value);
});
searchInput.addEventListener("change", () => (isTyping = false));
addEventListener("popstate", () => showWordFromUrl(searchInput.value));
document.addEventListener("click", (event) => {
  const word = event.target.matches("a.word") ? event.target.textContent : event.target.dataset.word;
  if (word === undefined || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  updateHistory(word, word === parseHashWord(location.hash));
  isTyping = false;
  tooltip.hidden = true;
  showWord(word);
  scrollToResults();
});

for (const run of runs) {
  run.map.addEventListener("pointermove", ({ target, clientX, clientY }) => {
    const { word } = target.dataset;
    const row = run.rows.get(word);
    tooltip.hidden = word === undefined;
    tooltip.textContent = `${word}\n${row === undefined ? "" : formatWordStats(run, row)}`;
    tooltip.style.left = `${Math.min(clientX + 12, innerWidth - 220)}px`;
    tooltip.style.top = `${clientY + 14}px`;
  });
  run.map.addEventListener("pointerleave", () => (tooltip.hidden = true));
}

const defaultWords = ["good", "好", document.querySelector("a.word")?.textContent, runs[0].words[0]];
showWordFromUrl(defaultWords.find((word) => runs[0].rows.has(word)));
