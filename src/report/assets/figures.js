// Draws each figure from the JSON beside it, moves its slices, and saves it.

/**
 * @typedef {number | string | null} Cell
 * @typedef {{type: string, carpet?: string, x?: Cell[] | Cell[][], y?: Cell[] | Cell[][],
 *   z?: Cell[][], surfacecolor?: Cell[][]}} Plot
 * @typedef {{plot: Plot, panel: string, columns: string[], constants: Record<string, Cell>}} Step
 * @typedef {{layout: {width: number, height: number}, traces: {slider?: number, steps: Step[]}[]}} Figure
 */

/** @type {Partial<Plotly.Config>} */
const CONFIG = {
  displaylogo: false,
  scrollZoom: false,
  modeBarButtonsToRemove: ["toImage", "select2d", "lasso2d"],
};

/**
 * A step's numbers, with a cell for each of its columns.
 * @param {Plot} plot
 * @param {Plot[]} all The figure's plots, among which a field finds its grid.
 * @returns {Cell[][]}
 */
function rowsOf(plot, all) {
  if (plot.type === "carpet") return [];
  const grid = all.find((other) => other.type === "carpet" && other.carpet === plot.carpet) ?? plot;
  const [x, y] = [(grid.x ?? []).flat(), (grid.y ?? []).flat()];
  if (!plot.z) return x.map((value, index) => [value, y[index]]);
  const hasAxesOnly = !Array.isArray(grid.x?.[0]);
  const colour = plot.surfacecolor?.flat();
  return plot.z.flat().map((z, index) => [
    hasAxesOnly ? x[index % x.length] : x[index],
    hasAxesOnly ? y[Math.floor(index / x.length)] : y[index],
    z,
    ...(colour ? [colour[index]] : []),
  ]);
}

/**
 * One table for all the steps on show.
 * @param {Step[]} steps
 * @returns {string}
 */
function toCsv(steps) {
  const plots = steps.map((step) => step.plot);
  /** @type {Record<string, Cell>[]} */
  const records = steps.flatMap(({ plot, panel, columns, constants }) =>
    rowsOf(plot, plots).map((row) => ({
      Panel: panel,
      ...constants,
      ...Object.fromEntries(columns.map((column, index) => [column, row[index]])),
    })),
  );
  const heads = [...new Set(records.flatMap(Object.keys))];
  /** A spreadsheet would run text that starts like a formula. @param {Cell | undefined} cell */
  const field = (cell) =>
    typeof cell === "string"
      ? `"${cell.replace(/^(?=[=+\-@])/, "'").replaceAll('"', '""')}"`
      : (cell ?? "");
  const lines = [heads, ...records.map((record) => heads.map((head) => record[head]))];
  // The mark makes Excel read the degree signs as UTF-8.
  return "\ufeff" + lines.map((line) => line.map(field).join(",") + "\r\n").join("");
}

/**
 * @param {string} name
 * @param {string} text
 */
function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text]));
  link.download = name;
  link.click();
}

/**
 * Browsers print a WebGL canvas blank, so a picture of it is kept ready for the printer.
 * @param {HTMLElement} element
 * @param {Plotly.PlotlyHTMLElement} plot
 */
async function keepStill(element, plot) {
  const still = Object.assign(new Image(), { className: "still", alt: "" });
  plot.before(still);
  const { width = 0, height = 0 } = plot.layout;
  const renew = async () => {
    still.src = await Plotly.toImage(plot, { format: "svg", width, height });
    await still.decode();
  };
  await renew();
  element.addEventListener("change", renew);
  plot.on("plotly_relayout", renew);
}

/** @param {HTMLElement} element */
async function show(element) {
  /** @type {Figure} */
  const { layout, traces } = JSON.parse(element.querySelector("script")?.textContent ?? "");
  const area = /** @type {HTMLElement} */ (element.querySelector(".plot"));
  const sliders = [...element.querySelectorAll("input")];
  const current = () =>
    traces.map(({ slider, steps }) => steps[slider === undefined ? 0 : sliders[slider].valueAsNumber]);
  const plots = () => current().map((step) => /** @type {Plotly.Data} */ (step.plot));
  const draw = () => Plotly.react(area, plots(), layout, CONFIG);

  for (const slider of sliders) {
    slider.addEventListener("input", () => {
      const stop = slider.dataset.stops?.split(" ")[slider.valueAsNumber];
      slider.nextElementSibling?.replaceChildren(stop ?? "");
      void draw();
    });
  }
  element.querySelector("[data-save=csv]")?.addEventListener("click", () => {
    download(`${element.id}.csv`, toCsv(current()));
  });
  element.querySelector("[data-save=svg]")?.addEventListener("click", () => {
    const { width, height } = layout;
    void Plotly.downloadImage(area, { format: "svg", filename: element.id, width, height });
  });
  const drawn = await draw();
  if ("scene" in layout) await keepStill(element, drawn);
}

await Promise.all([...document.querySelectorAll("figure")].map(show));
document.body.dataset.drawn = "all";
