// The world from above, with +x to the right and +z downwards.
/* global byId, cellsNow, colourOf, data, fit, STATES, view */
/* exported cellAt, centreOn, drawMap, frameAll, mapZoom */

const map = byId("map", HTMLCanvasElement);
/** The point in the middle, and the pixels in a decimetre. */
const camera = { x: 0, z: 0, scale: 1 };
const minimap = new Image();
if (data.minimap) minimap.src = data.minimap.url;

/** @param {number} x */
const across = (x) => (x - camera.x) * camera.scale + map.width / devicePixelRatio / 2;
/** @param {number} z */
const down = (z) => (z - camera.z) * camera.scale + map.height / devicePixelRatio / 2;

/**
 * On the screen, and large enough to see.
 * @param {Area} area
 * @returns {Area}
 */
function rectangle([left, top, right, bottom]) {
  const [width, height] = [right - left, bottom - top].map((side) => Math.max(side * camera.scale, 5));
  return [across((left + right) / 2) - width / 2, down((top + bottom) / 2) - height / 2, width, height];
}

/** @param {Area} area */
function centreOn([left, top, right, bottom]) {
  [camera.x, camera.z] = [(left + right) / 2, (top + bottom) / 2];
}

/** Shows every cell of actors that the recording has. */
function frameAll() {
  /** @type {Area} */
  let all = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { area, cell } of data.frames.flatMap((frame) => frame.changes).concat(data.before)) {
    if (!area || data.cells[cell].proxy) continue;
    all = [Math.min(all[0], area[0]), Math.min(all[1], area[1]), Math.max(all[2], area[2]), Math.max(all[3], area[3])];
  }
  if (all[0] > all[2]) all = [0, 0, 0, 0];
  centreOn(all);
  camera.scale = 0.92 * Math.min(map.clientWidth / (all[2] - all[0] + 400), map.clientHeight / (all[3] - all[1] + 400));
}

/**
 * Keeps the point under the pointer where it is.
 * @param {number} factor
 * @param {{ offsetX: number, offsetY: number }} pointer
 */
function mapZoom(factor, { offsetX, offsetY }) {
  const shift = (1 - 1 / factor) / camera.scale;
  camera.x += (offsetX - map.clientWidth / 2) * shift;
  camera.z += (offsetY - map.clientHeight / 2) * shift;
  camera.scale *= factor;
}

/** The cells on show, each with its rectangle, the largest first. */
function shownCells() {
  const placed = [...cellsNow().values()].flatMap((change) => {
    const grid = data.cells[change.cell].grid;
    return change.area && grid !== null && !view.hidden.has(grid) ? [{ change, grid, box: rectangle(change.area) }] : [];
  });
  const rank = (/** @type {typeof placed[0]} */ it) => it.box[2] * it.box[3] * (data.cells[it.change.cell].proxy ? 1e6 : 1);
  return placed.sort((one, other) => rank(other) - rank(one));
}

/**
 * The smallest cell under the pointer, or the one behind the selected one.
 * @param {{ offsetX: number, offsetY: number }} pointer
 */
function cellAt({ offsetX: x, offsetY: y }) {
  const under = shownCells().filter(({ box: [left, top, width, height] }) => x >= left && y >= top && x <= left + width && y <= top + height);
  const ids = under.map(({ change }) => change.id).reverse();
  return ids[(ids.indexOf(view.selected ?? -1) + 1) % ids.length] ?? null;
}

/** @param {CanvasRenderingContext2D} pen */
function drawCells(pen) {
  for (const { change, grid, box } of shownCells()) {
    const isProxy = data.cells[change.cell].proxy;
    const state = isProxy && change.state === "activated" ? "proxy" : (change.state ?? "");
    // A proxy that is not on show lies under cells that are.
    if (isProxy && change.state === "loaded" && change.id !== view.selected) continue;
    pen.fillStyle = pen.strokeStyle = view.isByGrid ? colourOf(grid) : (STATES[state] ?? "white");
    pen.globalAlpha = isProxy ? 0.13 : 0.26;
    pen.fillRect(...box);
    pen.globalAlpha = change.late ? 1 : 0.6;
    if (change.late) pen.strokeStyle = STATES.failed;
    pen.strokeRect(...box);
  }
  pen.globalAlpha = 1;
}

/** @param {Stay} stay */
const isThere = ([from, until]) => from <= view.frame && view.frame < until;

/** @param {CanvasRenderingContext2D} pen */
function drawNavmesh(pen) {
  // From afar a polygon is a few pixels, and drawing its shape would only be slow.
  const isClose = camera.scale > 0.15;
  const [width, height] = [map.clientWidth, map.clientHeight];
  pen.fillStyle = isClose ? "#3fe0e030" : "#3fe0e090";
  pen.strokeStyle = "#3fe0e0a0";
  const dots = new Set();
  for (const [, corners] of data.polygons.filter(([stay]) => isThere(stay))) {
    const [x, y] = [across(corners[0]), down(corners[1])];
    if (Math.abs(x - width / 2) > width || Math.abs(y - height / 2) > height) continue;
    if (isClose) {
      pen.beginPath();
      for (let at = 0; at < corners.length; at += 2) pen.lineTo(across(corners[at]), down(corners[at + 1]));
      pen.closePath();
      pen.fill();
      pen.stroke();
    } else if (dots.size < dots.add((x >> 1) * 65536 + (y >> 1)).size) {
      pen.fillRect(x & ~1, y & ~1, 2, 2);
    }
  }
}

/** @param {CanvasRenderingContext2D} pen */
function drawSources(pen) {
  for (const { grid, at, range, arc } of data.frames[view.frame].lobes.filter((lobe) => !view.hidden.has(lobe.grid))) {
    const [x, y] = [across(at[0]), down(at[1])];
    pen.strokeStyle = view.isByGrid ? colourOf(grid) : "white";
    pen.beginPath();
    if (arc[1] < 6.28) pen.moveTo(x, y);
    pen.arc(x, y, Math.abs(range) * 10 * camera.scale, arc[0], arc[0] + arc[1]);
    pen.closePath();
    pen.stroke();
    pen.fillStyle = "white";
    pen.fillRect(x - 3, y - 3, 6, 6);
  }
}

/** @param {CanvasRenderingContext2D} pen */
function drawMarkers(pen) {
  const markers = data.markers.filter(([stay]) => isThere(stay));
  pen.fillStyle = "#ffb3de";
  for (const [, [x, z], label] of markers) {
    pen.beginPath();
    pen.arc(across(x), down(z), 2.5, 0, 7);
    pen.fill();
    if (markers.length < 30 || camera.scale > 0.1) pen.fillText(label, across(x) + 6, down(z) + 4);
  }
}

function drawMap() {
  const pen = fit(map);
  if (data.minimap && minimap.naturalWidth && !view.hidden.has("minimap")) {
    pen.globalAlpha = 0.7;
    pen.drawImage(minimap, ...rectangle(data.minimap.area));
  }
  drawCells(pen);
  if (!view.hidden.has("navmesh")) drawNavmesh(pen);
  if (!view.hidden.has("markers")) drawMarkers(pen);
  drawSources(pen);

  const area = cellsNow().get(view.selected ?? -1)?.area;
  pen.fillStyle = pen.strokeStyle = "white";
  pen.lineWidth = 2;
  if (area) pen.strokeRect(...rectangle(area));
  const metres = 10 ** Math.floor(Math.log10(15 / camera.scale));
  pen.fillRect(12, map.clientHeight - 12, metres * 10 * camera.scale, 2);
  pen.fillText(`${metres.toLocaleString("en")} m`, 12, map.clientHeight - 18);
}
