// Links the source, the graph and the list of channels. The selection is kept in the address, as #c3 or #p1.
"use strict";

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];

const cards = all(".channel");
const typeButtons = all("nav button");
const shapes = all("#canvas .node, #canvas .edge");
const processLines = new Map(all(".process").map(({ dataset }) => [dataset.id, dataset.lines.split(" ")]));
const canvas = byId("canvas");
const drawing = canvas.querySelector("svg");

let selection = ""; // The id of a channel, a bundle of channels, a process or a source line.
let shownType = "";

function touches({ dataset }, id) {
  return [dataset.id, dataset.arrow, dataset.from, dataset.to, dataset.written, dataset.read].includes(id);
}

function render() {
  const chosen = cards.find((card) => card.dataset.id === selection);
  const words = byId("filter").value.toLowerCase();
  for (const card of cards) {
    const isWanted =
      (!shownType || card.dataset.type === shownType) &&
      card.firstElementChild.textContent.toLowerCase().includes(words) &&
      (!selection || chosen || touches(card, selection));
    card.hidden = !isWanted && card !== chosen;
    card.classList.toggle("selected", card === chosen);
  }

  const lit = new Set([selection]);
  for (const { dataset } of chosen ? [chosen] : cards.filter((card) => !card.hidden)) {
    lit.add(dataset.arrow).add(dataset.from).add(dataset.to);
  }
  const isNarrowed = Boolean(selection || shownType || words);
  for (const shape of shapes) {
    shape.classList.toggle("dimmed", isNarrowed && !lit.has(shape.id));
    shape.classList.toggle("selected", shape.id === (chosen?.dataset.arrow ?? selection));
  }

  for (const line of all(".written, .read, .marked")) line.classList.remove("written", "read", "marked");
  if (chosen) {
    byId(chosen.dataset.written)?.classList.add("written");
    byId(chosen.dataset.read)?.classList.add("read");
  } else {
    for (const id of processLines.get(selection) ?? [selection]) byId(id)?.classList.add("marked");
  }
  for (const button of typeButtons) button.setAttribute("aria-pressed", button.dataset.type === shownType);
}

function select(id) {
  const exists = byId(id)?.matches(".node, .edge, .linked") || cards.some((card) => card.dataset.id === id);
  selection = exists ? id : "";
  history.replaceState(null, "", "#" + selection);
  render();
  for (const element of all(".written, .read, .marked, .selected")) {
    element.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

const toggle = (id) => select(id === selection ? "" : id);

// The graph's size.

const { width, height } = drawing.viewBox.baseVal;
const fittingScale = () => Math.min((canvas.clientWidth - 16) / width, (canvas.clientHeight - 16) / height, 1.6);
let scale = 1;

function zoomTo(next) {
  const centreX = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
  const centreY = (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight;
  scale = next;
  drawing.style.width = width * scale + "px";
  drawing.style.height = height * scale + "px";
  canvas.scrollTo(
    centreX * canvas.scrollWidth - canvas.clientWidth / 2,
    centreY * canvas.scrollHeight - canvas.clientHeight / 2,
  );
}

byId("zoom-in").onclick = () => zoomTo(scale * 1.3);
byId("zoom-out").onclick = () => zoomTo(scale / 1.3);
byId("zoom-fit").onclick = () => zoomTo(fittingScale());

// Clicks, drags and keys.

let dragged = 0;
canvas.onpointerdown = () => (dragged = 0);
canvas.onpointermove = (event) => {
  if (event.pointerType !== "mouse" || event.buttons !== 1) return;
  dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
  canvas.scrollBy(-event.movementX, -event.movementY);
};
canvas.onclick = (event) => {
  if (dragged < 5) toggle(event.target.closest(".node, .edge")?.id ?? "");
};

// A thin line is hard to hit, so each has a wide one that cannot be seen.
for (const path of all("#canvas .edge path")) {
  const handle = path.cloneNode();
  handle.classList.add("handle");
  path.after(handle);
}

for (const card of cards) {
  card.onclick = () => toggle(card.dataset.id);
  card.onkeydown = (event) => event.key === "Enter" && card.click();
  for (const line of [card.dataset.written, card.dataset.read].map(byId).filter(Boolean)) {
    line.classList.add("linked");
    line.onclick = () => toggle(line.id);
  }
}
for (const button of typeButtons) {
  button.onclick = () => {
    shownType = shownType === button.dataset.type ? "" : button.dataset.type;
    select("");
  };
}
byId("filter").oninput = () => select("");
document.addEventListener("keydown", (event) => event.key === "Escape" && select(""));
window.onhashchange = () => select(location.hash.slice(1));

// A large graph starts at a size that can be read, rather than whole.
zoomTo(Math.max(fittingScale(), 0.8));
canvas.scrollTop = 0;
select(location.hash.slice(1));
