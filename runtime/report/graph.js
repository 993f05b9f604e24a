// Zooms and drags the drawing that Graphviz made, in which each process, arrow and row of a box is a link.

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
// The id that a link points at: "S4" for href="#S4".
const targetOf = (link) => (link.getAttribute("href") ?? link.getAttribute("xlink:href")).slice(1);

const canvas = byId("graph-canvas");
const drawing = canvas.querySelector("svg");
const shapes = all("#graph-canvas a");

// An arrow and its label are two links to one channel, and need only one stop for the Tab key.
const firstShapes = new Map();
for (const shape of shapes) {
  const id = targetOf(shape);
  shape.setAttribute("tabindex", firstShapes.has(id) ? -1 : 0);
  if (!firstShapes.has(id)) firstShapes.set(id, shape);
}

// A thin line is hard to hit, so each gets a wide, unseen handle. The handles lie under everything but the
// background, so that a click on a line or a label never goes to the handle of a neighbour.
const background = drawing.querySelector(".graph > polygon");
for (const path of all("#graph-canvas .edge path")) {
  const handle = path.cloneNode();
  handle.classList.add("handle");
  handle.dataset.id = targetOf(path.closest("a"));
  background.after(handle);
}

const { width, height } = drawing.viewBox.baseVal;
const fittingScale = () => Math.min((canvas.offsetWidth - 20) / width, (canvas.offsetHeight - 20) / height, 1.4);
const leastReadableScale = 0.9;
let scale = 1;
let hasUserZoomed = false;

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

// Until the user zooms, the graph follows the size of its pane. A large one is shown from its top, at a size
// that can be read.
function fitGraphToPane() {
  const next = Math.max(fittingScale(), Math.min((canvas.offsetWidth - 20) / width, 1.15), leastReadableScale);
  if (hasUserZoomed || canvas.offsetWidth === 0 || (next === scale && drawing.style.width)) return;
  zoomTo(next);
  canvas.scrollTo((canvas.scrollWidth - canvas.clientWidth) / 2, 0);
}
window.addEventListener("resize", fitGraphToPane);

const zoomButtons = { "zoom-in": () => scale * 1.3, "zoom-out": () => scale / 1.3, "zoom-fit": fittingScale };
for (const [id, nextScale] of Object.entries(zoomButtons)) {
  byId(id).addEventListener("click", () => {
    hasUserZoomed = true;
    zoomTo(nextScale());
  });
}

let draggedPixels = 0;
canvas.addEventListener("pointerdown", () => (draggedPixels = 0));
canvas.addEventListener("pointermove", (event) => {
  if (event.pointerType !== "mouse" || event.buttons !== 1) return;
  draggedPixels += Math.abs(event.movementX) + Math.abs(event.movementY);
  canvas.scrollBy(-event.movementX, -event.movementY);
});
canvas.addEventListener("dragstart", (event) => event.preventDefault());
// The click that ends a drag picks nothing. A click by the Enter key has `detail` 0.
canvas.addEventListener("click", (event) => {
  if (event.detail === 0 || draggedPixels < 5) return;
  event.preventDefault();
  event.stopPropagation();
});

