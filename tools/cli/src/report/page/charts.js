// Frame times, memory, reads and the threads' work, over one stretch of time.
/* global byId, colourOf, data, fit, milliseconds, size, STATES, view */
/* exported chartsZoom, drawCharts, frameAt, showFrame, spanAt */

const charts = byId("charts", HTMLCanvasElement);
/** The width of the labels, and the heights of a chart and of a thread: in pixels. */
const [GUTTER, CHART, LANE] = [150, 46, 24];
const DEPTHS = 3;
const WHOLE = [data.frames[0].end - data.frames[0].took, data.frames[data.frames.length - 1].end + 1];
const stretch = { from: WHOLE[0], until: WHOLE[1] };
charts.style.height = `${3 * CHART + data.timeline.lanes.length * LANE + 4}px`;

const width = () => charts.width / devicePixelRatio;
const perPixel = () => (stretch.until - stretch.from) / (width() - GUTTER);
/** @param {number} time */
const xOf = (time) => GUTTER + (time - stretch.from) / perPixel();
/** @param {number} x */
const timeOf = (x) => stretch.from + (x - GUTTER) * perPixel();

/**
 * @param {number} factor
 * @param {{ offsetX: number }} pointer
 */
function chartsZoom(factor, { offsetX }) {
  const [fixed, by] = [timeOf(offsetX), Math.min(factor, (stretch.until - stretch.from) / 1e4)];
  stretch.from = Math.max(WHOLE[0], fixed - (fixed - stretch.from) / by);
  stretch.until = Math.min(WHOLE[1], fixed + (stretch.until - fixed) / by);
}

/** @param {Frame} frame */
function showFrame({ end, took }) {
  [stretch.from, stretch.until] = [end - took * 1.5 - 1e3, end + took * 0.5];
}

/** @param {{ offsetX: number }} pointer */
function frameAt({ offsetX }) {
  const found = data.frames.findIndex((frame) => frame.end >= timeOf(offsetX));
  return found < 0 ? data.frames.length - 1 : found;
}

/**
 * The name and the length of the innermost span under the pointer.
 * @param {{ offsetX: number, offsetY: number }} pointer
 */
function spanAt({ offsetX, offsetY }) {
  const [time, lane] = [timeOf(offsetX), data.timeline.lanes[Math.floor((offsetY - 3 * CHART) / LANE)]];
  const span = lane?.spans.findLast(([start, length]) => start <= time && time <= start + Math.max(length, perPixel()));
  return span ? `${data.timeline.names[span[2]]}: ${milliseconds(span[1])}` : "";
}

/**
 * @typedef {object} Chart
 * @property {string} title
 * @property {(frame: Frame, nth: number) => number[]} values They are stacked.
 * @property {string[]} colours
 * @property {(value: number) => string} words
 * @property {(frame: Frame) => number} [limit] A line, if it is near enough to the values to show.
 */

/** @type {Chart[]} */
const CHARTS = [
  { title: "Frame time", values: (frame) => [frame.wait ? 0 : frame.took], colours: [STATES.activated], words: milliseconds },
  {
    title: "Memory",
    values: (frame) => [frame.resident, frame.cached, frame.shortfall],
    colours: [STATES.loaded, STATES.prefetched, STATES["kept out"]],
    words: size,
    limit: (frame) => frame.budget,
  },
  {
    title: "Read in a frame",
    values: (frame, nth) => [frame.wait || !nth ? 0 : frame.read - data.frames[nth - 1].read],
    colours: [STATES.loading],
    words: size,
  },
];

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Chart} chart
 * @param {number} base
 */
function drawChart(pen, { title, values, colours, words, limit }, base) {
  const stacks = data.frames.map(values);
  const peak = stacks.reduce((most, stack) => Math.max(most, stack.reduce((sum, value) => sum + value)), 0);
  const line = limit?.(data.frames[view.frame]) ?? Infinity;
  const tall = (CHART - 8) / (Math.max(peak, line < 4 * peak ? line : 0) || 1);
  data.frames.forEach((frame, nth) => {
    const [left, right] = [xOf(frame.end - frame.took), xOf(limit ? (data.frames[nth + 1] ?? frame).end : frame.end)];
    if (right < GUTTER || left > width()) return;
    pen.fillStyle = "#ffffff12";
    if (frame.wait) pen.fillRect(left, base - CHART + 8, xOf(frame.end) - left, CHART - 8);
    const from = limit ? xOf(frame.end) - 1 : left;
    stacks[nth].reduce((top, value, layer) => {
      pen.fillStyle = colours[layer];
      pen.fillRect(from, top - value * tall, Math.max(right - from, 1), value * tall);
      return top - value * tall;
    }, base);
  });
  pen.fillStyle = STATES.failed;
  if (line < 4 * peak) pen.fillRect(GUTTER, base - line * tall, charts.clientWidth, 1);
  label(pen, base - CHART, CHART, [title, `${words(stacks[view.frame][0])}${limit ? ` of ${words(line)}` : ""}`, `peak ${words(peak)}`]);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} top
 * @param {number} height
 * @param {string[]} lines
 */
function label(pen, top, height, lines) {
  pen.clearRect(0, top + 1, GUTTER, height);
  lines.forEach((line, nth) => {
    pen.fillStyle = nth ? "#93a0b3" : "#dde2ea";
    pen.fillText(line, 8, top + 16 + 13 * nth, GUTTER - 14);
  });
}

function drawCharts() {
  const pen = fit(charts);
  CHARTS.forEach((chart, nth) => drawChart(pen, chart, (nth + 1) * CHART));
  data.timeline.lanes.forEach(({ name, spans }, nth) => {
    const [top, drawn] = [3 * CHART + nth * LANE, new Array(DEPTHS).fill(-Infinity)];
    for (const [start, length, kind, nesting] of spans) {
      const [left, right, depth] = [xOf(start), xOf(start + length), Math.min(nesting, DEPTHS - 1)];
      if (right < GUTTER || left > width() || right < drawn[depth]) continue;
      drawn[depth] = Math.max(right, left + 1);
      pen.fillStyle = colourOf(kind);
      pen.fillRect(left, top + 3 + depth * 7, drawn[depth] - left, 6);
    }
    label(pen, top, LANE, [name]);
  });
  pen.fillStyle = "white";
  const now = xOf(data.frames[view.frame].end);
  if (now >= GUTTER) pen.fillRect(now - 1, 0, 1, charts.clientHeight);
}
