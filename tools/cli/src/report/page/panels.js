// The text of the page: the summary, the chosen cell, and the worst hitches and late cells.
/* global byId, cellsNow, colourOf, data, element, milliseconds, size, STATES, view */
/* exported showCell, showLegend, showSummary, showWorst */

/**
 * @param {number} count
 * @param {string} noun
 */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function showSummary() {
  const times = data.frames.filter((frame) => !frame.wait).map((frame) => frame.took).sort((one, other) => one - other);
  const [peak, last] = [data.frames.reduce((most, frame) => Math.max(most, frame.resident), 0), data.frames[data.frames.length - 1]];
  const pace = times.length ? `, median ${milliseconds(times[times.length >> 1])}, worst ${milliseconds(times[times.length - 1])}` : "";
  document.title = `${data.world} · cellstream report`;
  byId("world", HTMLElement).textContent = data.world;
  byId("summary", HTMLElement).textContent =
    `${counted(times.length, "frame")}${pace} · at most ${size(peak)} of ${size(last.budget)} resident · ${size(last.read)} read`;
}

function showLegend() {
  const keys = view.isByGrid ? data.grids.map((name, nth) => [name, colourOf(nth)]) : Object.entries(STATES);
  byId("legend", HTMLElement).replaceChildren(
    ...keys.map(([name, colour]) => {
      const swatch = element("i");
      swatch.style.background = colour;
      return element("span", swatch, name);
    }),
  );
}

/** @type {Change | null | undefined} What the panel has, so that its lists stay as the reader has opened them. */
let described = null;

function showCell() {
  const change = cellsNow().get(view.selected ?? -1);
  if (change === described) return;
  described = change;
  const panel = byId("cell", HTMLElement);
  if (!change) {
    const hint = view.selected === null ? "Click a cell to see its actors, its groups and why it is there." : "It is neither wanted nor resident in this frame.";
    return panel.replaceChildren(element("h2", "Cell"), element("small", hint));
  }
  const { name, count, actors, groups } = data.cells[change.cell];
  const list = (/** @type {string} */ title, /** @type {string[]} */ lines) =>
    element("details", element("summary", title), element("ul", ...lines.map((line) => element("li", element("small", line)))));
  const own = groups.map((group) => data.groups[group]);
  const lists = [
    list(counted(count, "actor"), count > actors.length ? [...actors, `and ${count - actors.length} more`] : actors),
    list(
      `${counted(own.length, "group")}, ${size(own.reduce((sum, group) => sum + group.bytes, 0))}`,
      own.map((group) => `${group.name || "(unnamed)"}: ${counted(group.objects, "object")}, ${size(group.bytes)}`),
    ),
  ];
  panel.replaceChildren(
    element("h2", name),
    element("p", `It is ${change.state}${change.late ? ", and late" : ""}.`),
    element("small", `Why, as of its last change: ${change.why}.`),
    ...(own.length ? lists : []),
  );
}

/** @param {(frame: number, cell: number | null) => void} visit */
function showWorst(visit) {
  const item = (/** @type {string} */ title, /** @type {string} */ cause, /** @type {() => void} */ act) => {
    const button = element("button", title, element("small", cause));
    button.addEventListener("click", act);
    return element("li", button);
  };
  const hitches = data.hitches.map(({ frame, causes }) => {
    const shares = causes
      .filter(({ ms }) => ms >= causes[0].ms / 10)
      .map(({ name, ms }) => `${["(waiting)", "frame"].includes(name) ? "outside any scope" : name} ${milliseconds(ms * 1e6)}`);
    const title = `${milliseconds(data.frames[frame].took)} in frame ${frame}`;
    return item(title, shares.join(", ") || "the profiler no longer has it", () => visit(frame, null));
  });
  const lates = data.lates.map(({ id, name, frame, frames, why }) => item(`${name}, for ${counted(frames, "frame")}`, why, () => visit(frame, id)));
  byId("hitches", HTMLElement).replaceChildren(...(hitches.length ? hitches : [element("small", "The run has only waits.")]));
  byId("lates", HTMLElement).replaceChildren(...(lates.length ? lates : [element("small", "No cell near a source was late.")]));
}
