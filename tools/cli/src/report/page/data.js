// The recording, what the reader has chosen of it, and what every part of the page draws with.
/* exported cellsNow, colourOf, element, fit, milliseconds, size, STATES */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
  return found;
}

/** @type {Data} */
const data = JSON.parse(byId("data", HTMLScriptElement).text);

const view = {
  frame: data.frames.length - 1,
  /** @type {number | null} The id of a cell. */
  selected: null,
  /** @type {Set<number | string>} Grids, and the names of overlays. */
  hidden: new Set(),
  isByGrid: false,
};

/** @type {Record<string, string>} */
const STATES = {
  activated: "#35c46a",
  proxy: "#b07cf0",
  loaded: "#4a90ff",
  loading: "#f5d03a",
  "kept out": "#ff8a24",
  failed: "#f04444",
  prefetched: "#8c939e",
};

/** @param {number} nth */
const colourOf = (nth) => `hsl(${(140 + nth * 137.5) % 360} 62% 58%)`;

/** @param {number} nanoseconds */
const milliseconds = (nanoseconds) => `${(nanoseconds / 1e6).toFixed(nanoseconds < 1e5 ? 3 : 2)} ms`;

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/**
 * Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {(Node | string)[]} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * Clears a canvas, at the size that it is shown.
 * @param {HTMLCanvasElement} canvas
 */
function fit(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("the browser cannot draw");
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  return pen;
}

/** The changes up to some frame, played. A later frame plays on from there. */
const replay = { frame: Infinity, cells: /** @type {Map<number, Change>} */ (new Map()) };

/** Each cell that is wanted or resident in the chosen frame, by its id. */
function cellsNow() {
  if (replay.frame > view.frame) {
    replay.frame = -1;
    replay.cells = new Map(data.before.map((change) => [change.id, change]));
  }
  while (replay.frame < view.frame) {
    for (const change of data.frames[++replay.frame].changes) {
      if (change.state) replay.cells.set(change.id, change);
      else replay.cells.delete(change.id);
    }
  }
  return replay.cells;
}
