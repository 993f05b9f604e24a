// Links the source, the graph and the list of channels. Follows search.js and graph.js in one script.
// What is picked is kept in the address, as #c3, #S4 or #line-8. No key is ever cancelled.

const cards = all(".channel"); // Largest first.
const cardOf = new Map(cards.map((card) => [card.dataset.id, card]));
const processOf = new Map(all(".process").map(({ dataset }) => [dataset.id, dataset]));
const search = searchAmong(cards);
const searchBox = byId("search-box");
const firstView = byId("view-pane").dataset.firstView;

const state = {
  view: firstView, // "network" or "report"
  channel: "", // The id of the channel whose card is open.
  scope: "", // The id of a process, a source line or a group of channels. Only its channels are listed.
  kind: "", // As "line buffer".
};

// Filters.

const linesOf = (process) => process.lines.split(" ").filter(Boolean);
const processesIn = (line) => [...processOf.values()].filter((process) => linesOf(process).includes(line));
const pickableLines = new Set(
  [...cards.flatMap(({ dataset }) => [dataset.written, dataset.read]), ...[...processOf.values()].flatMap(linesOf)]
    .filter(byId),
);
const isScope = (id) => processOf.has(id) || pickableLines.has(id) || cards.some((card) => card.dataset.group === id);

// A line that neither writes nor reads a channel stands for the processes that run it.
function cardsInScope(id) {
  const touching = (ids) =>
    cards.filter(({ dataset: { group, from, to, written, read } }) =>
      [group, from, to, written, read].some((own) => ids.includes(own)));
  const direct = touching([id]);
  return new Set(direct.length > 0 ? direct : touching(processesIn(id).map((process) => process.id)));
}

function scopeLabel(id) {
  if (processOf.has(id)) return `process ${processOf.get(id).name}`;
  if (!pickableLines.has(id)) return `group of ${cardOf.get(id.slice("group-".length)).querySelector(".name").textContent}`;
  const file = id.startsWith("line-") ? "" : ` of ${byId(id).parentElement.previousElementSibling.textContent}`;
  return `line ${id.split("-").at(-1)}${file}`;
}

// The filters in force: for each its label, the cards that pass it, and how to remove it.
function activeFilters() {
  const query = searchBox.value.trim();
  const ofKind = (card) => card.dataset.kinds.split(",").includes(state.kind);
  return [
    state.scope && { label: scopeLabel(state.scope), passing: cardsInScope(state.scope), remove: () => (state.scope = "") },
    state.kind && { label: state.kind, passing: new Set(cards.filter(ofKind)), remove: () => (state.kind = "") },
    query && { label: `“${query}”`, passing: search(query), remove: () => (searchBox.value = "") },
  ].filter(Boolean);
}

function clearAll() {
  for (const filter of activeFilters()) filter.remove();
  state.channel = "";
}

// Showing the state.

function renderList(filters) {
  for (const card of cards) {
    const isPicked = card.dataset.id === state.channel;
    card.hidden = !filters.every(({ passing }) => passing.has(card));
    card.classList.toggle("picked", isPicked);
    card.firstElementChild.setAttribute("aria-expanded", isPicked);
  }
  const shown = cards.filter((card) => !card.hidden).length;
  const total = `${cards.length} channel${cards.length === 1 ? "" : "s"}`;
  byId("shown-count").textContent = filters.length === 0 ? total : `${shown || "None"} of ${total}, filtered by`;
  byId("show-all").hidden = filters.length === 0;
  byId("active-filters").replaceChildren(
    ...filters.map(({ label, remove }) => {
      const button = Object.assign(document.createElement("button"), { textContent: `${label} ×` });
      button.setAttribute("aria-label", `Remove the filter ${label}`);
      button.addEventListener("click", () => change(remove));
      return button;
    }),
  );
  for (const button of all("#kind-buttons button")) button.setAttribute("aria-pressed", button.dataset.kind === state.kind);
}

function renderGraph(isFiltered) {
  const picked = cardOf.get(state.channel);
  const lit = new Set([state.scope, ...processesIn(state.scope).map((process) => process.id)]);
  for (const { dataset } of picked ? [picked] : cards.filter((card) => !card.hidden)) {
    lit.add(dataset.group).add(dataset.from).add(dataset.to);
  }
  for (const shape of shapes) {
    shape.classList.toggle("dimmed", (isFiltered || Boolean(picked)) && !lit.has(targetOf(shape)));
    shape.classList.toggle("picked", targetOf(shape) === (picked?.dataset.group ?? state.scope));
  }
}

function markLines(ids) {
  for (const line of all("#source-pane :is(.written, .read, .marked)")) {
    line.className = "";
    line.replaceChildren(line.textContent); // Drops the <mark>.
    delete line.dataset.tag;
  }
  for (const id of ids) byId(id)?.classList.add("marked");
}

// Draws a box around the element that the channel delivers, such as p(i-1,j).
function markElement(line, { element, elementOffset }) {
  const characters = [...line.textContent];
  const before = characters.splice(0, Number(elementOffset)).join("");
  const mark = Object.assign(document.createElement("mark"), { textContent: element });
  line.replaceChildren(before, mark, characters.join("").slice(element.length));
}

function renderSource() {
  const channel = cardOf.get(state.channel)?.dataset;
  if (!channel) return markLines(processOf.has(state.scope) ? linesOf(processOf.get(state.scope)) : [state.scope]);
  markLines([]);
  for (const end of ["written", "read"]) {
    const line = byId(channel[end]);
    if (!line) continue;
    line.classList.add(end);
    line.dataset.tag = [line.dataset.tag, channel[end + "Tag"]].filter(Boolean).join("\n");
    if (end === "read" && channel.element) markElement(line, channel);
  }
}

// Scrolls one pane, and never the window, by as little as shows the element.
function reveal(element, pane) {
  if (!element) return;
  const [inner, outer] = [element, pane].map((it) => it.getBoundingClientRect());
  const margin = 24;
  const shift = (toStart, toEnd) => (toStart < 0 ? toStart - margin : toEnd > 0 ? Math.min(toStart, toEnd + margin) : 0);
  pane.scrollBy(
    shift(inner.left - outer.left, inner.right - outer.left - pane.clientWidth),
    shift(inner.top - outer.top, inner.bottom - outer.top - pane.clientHeight),
  );
}

function render() {
  const filters = activeFilters();
  if (filters.some(({ passing }) => !passing.has(cardOf.get(state.channel)))) state.channel = "";
  byId("network-pane").hidden = state.view !== "network";
  byId("report-pane").hidden = state.view !== "report";
  for (const tab of all("nav > a")) tab.setAttribute("aria-current", targetOf(tab) === `view-${state.view}`);
  fitGraphToPane();
  renderList(filters);
  renderGraph(filters.length > 0);
  renderSource();
  for (const mark of ["marked", "written", "read"]) reveal(all(`#source-pane .${mark}`)[0], byId("source-pane"));
  reveal(all("#graph-canvas .picked")[0], canvas);
  reveal(cardOf.get(state.channel), byId("channel-list"));
}

// Changing the state.

// Shows what an id names, and removes the filters that would hide a channel.
function goTo(id) {
  state.view = id === "view-report" ? "report" : "network";
  if (cardOf.has(id)) {
    state.channel = id;
    for (const { passing, remove } of activeFilters()) if (!passing.has(cardOf.get(id))) remove();
  } else if (isScope(id)) {
    Object.assign(state, { scope: id, channel: "" });
  }
}

// Applies an edit of the state, shows the result, and puts it in the address for the Back button.
function change(edit) {
  edit();
  render();
  const picked = state.view === "network" && (state.channel || state.scope);
  const id = picked || (state.view === firstView ? "" : `view-${state.view}`);
  if (id !== location.hash.slice(1)) history.pushState(null, "", "#" + id);
}

// The same for a click. If what was clicked has vanished, the focus goes to what it led to.
function changeByClick(id, clicked) {
  const isToggle = clicked.matches(".head, .listing li, #graph-canvas *") && state.view === "network";
  change(() => {
    if (isToggle && id === state.channel) state.channel = "";
    else if (isToggle && id === state.scope && !state.channel) state.scope = "";
    else goTo(id);
  });
  if (clicked.getClientRects().length === 0) (cardOf.get(id)?.firstElementChild ?? firstShapes.get(id) ?? byId(id)).focus();
}

function followAddress() {
  const id = location.hash.slice(1);
  Object.assign(state, { view: firstView, channel: "", scope: cardOf.has(id) ? state.scope : "" });
  if (id) goTo(id);
  render();
}

document.addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const link = event.target.closest("a");
  const line = event.target.closest('.listing li[role="link"]');
  if (link) {
    event.preventDefault();
    const id = targetOf(link);
    if (!link.closest("#report-pane") || !byId(id)?.matches(".listing li")) return changeByClick(id, link);
    // The source is beside the report, so the report stays in view.
    markLines([id]);
    byId(id).scrollIntoView({ block: "nearest" });
  } else if (event.target.matches(".handle")) {
    const shape = firstShapes.get(event.target.dataset.id);
    shape.focus({ preventScroll: true });
    changeByClick(event.target.dataset.id, shape);
  } else if (line && getSelection().isCollapsed) {
    changeByClick(line.id, line);
  } else if (event.composedPath().includes(byId("active-filters")) || event.target === byId("show-all")) {
    searchBox.focus(); // The button has vanished with its filter.
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && pickableLines.has(event.target.id)) changeByClick(event.target.id, event.target);
  if (event.key !== "Escape") return;
  change(clearAll);
  if (event.target.getClientRects().length === 0) searchBox.focus();
});

for (const id of pickableLines) {
  byId(id).tabIndex = 0;
  byId(id).setAttribute("role", "link");
}
for (const button of all("#kind-buttons button")) {
  const { kind } = button.dataset;
  button.addEventListener("click", () => change(() => (state.kind = state.kind === kind ? "" : kind)));
}

function sortCards() {
  const byNumber = (a, b) => a.dataset.number - b.dataset.number;
  byId("channel-list").append(...(byId("sort-order").value === "size" ? cards : [...cards].sort(byNumber)));
}
byId("sort-order").addEventListener("change", sortCards);
byId("show-all").addEventListener("click", () => change(clearAll));
byId("skip-graph").addEventListener("click", () => searchBox.focus());
searchBox.addEventListener("input", () => change(() => (state.channel = "")));
window.addEventListener("popstate", followAddress);
followAddress();
