// What the reader does.
/* global byId, camera, cellAt, cellsNow, centreOn, charts, chartsZoom, data, drawCharts, drawMap, element, frameAll, frameAt, map, mapZoom,
   minimap, showCell, showFrame, showLegend, showSummary, showWorst, spanAt, view */

const [scrubber, playButton] = [byId("scrubber", HTMLInputElement), byId("play", HTMLButtonElement)];
let [isDue, isPlaying, dragged] = [false, false, 0];

/** Draws once, before the browser next paints. */
function redraw() {
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    isPlaying &&= view.frame < data.frames.length - 1;
    if (isPlaying) goTo(view.frame + 1);
    const { end, wait } = data.frames[view.frame];
    const seconds = ((end - data.frames[0].end) / 1e9).toFixed(2);
    scrubber.valueAsNumber = view.frame;
    playButton.textContent = isPlaying ? "Pause" : "Play";
    byId("now", HTMLOutputElement).value = `${wait ? "wait" : "frame"} ${view.frame}, at ${seconds} s: ${cellsNow().size} cells`;
    showLegend();
    showCell();
    drawMap();
    drawCharts();
  });
}

/** @param {number} frame */
function goTo(frame) {
  view.frame = frame;
  redraw();
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(factor: number, pointer: WheelEvent) => void} zoom
 */
function zoomWithWheel(canvas, zoom) {
  const onWheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event);
    redraw();
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}

function showSwitches() {
  const grids = [...new Set(data.cells.map((cell) => cell.grid))].filter((grid) => grid !== null).sort((one, other) => one - other);
  const overlays = [data.minimap && "minimap", data.polygons.length && "navmesh", data.markers.length && "markers"];
  for (const key of [...grids, ...overlays.filter((name) => typeof name === "string")]) {
    const box = Object.assign(element("input"), { type: "checkbox", checked: true });
    box.addEventListener("change", () => {
      view.hidden[box.checked ? "delete" : "add"](key);
      redraw();
    });
    byId("shown", HTMLElement).append(element("label", box, typeof key === "string" ? key : (data.grids[key] ?? "")));
  }
}

scrubber.max = String(data.frames.length - 1);
scrubber.addEventListener("input", () => goTo(scrubber.valueAsNumber));
playButton.addEventListener("click", () => {
  isPlaying = !isPlaying;
  goTo(view.frame === data.frames.length - 1 ? 0 : view.frame);
});
byId("colouring", HTMLSelectElement).addEventListener("change", () => {
  view.isByGrid = byId("colouring", HTMLSelectElement).value === "grid";
  redraw();
});

map.addEventListener("pointerdown", () => (dragged = 0));
map.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
  if (!buttons) return;
  dragged += Math.abs(movementX) + Math.abs(movementY);
  camera.x -= movementX / camera.scale;
  camera.z -= movementY / camera.scale;
  redraw();
});
map.addEventListener("click", (event) => {
  if (dragged < 4) view.selected = cellAt(event);
  redraw();
});
charts.addEventListener("pointerdown", (event) => goTo(frameAt(event)));
charts.addEventListener("pointermove", (event) => {
  charts.title = spanAt(event);
  if (event.buttons) goTo(frameAt(event));
});
zoomWithWheel(map, mapZoom);
zoomWithWheel(charts, chartsZoom);
minimap.addEventListener("load", redraw);
addEventListener("resize", redraw);

showSummary();
showSwitches();
showLegend();
showWorst((frame, cell) => {
  goTo(frame);
  view.selected = cell;
  const area = cellsNow().get(cell ?? -1)?.area;
  if (area) centreOn(area);
  if (cell === null) showFrame(data.frames[frame]);
});
frameAll();
goTo(data.hitches[0]?.frame ?? view.frame);
