// The class picker and the confidence slider. Every metric is looked up in the data that series.c describes.

const FIELDS = ["precision", "recall", "f1", "tp", "fp", "fn"]; // of a point, after its stop
const RATES = { f1: "F1", precision: "Precision", recall: "Recall" };
const MAX_BACKDROP_CURVES = 100;
const MAX_LIVE_ROWS = 200; // a longer class table follows the slider only on release

const { stops, models } = JSON.parse(getById("series").textContent);
const [picker, slider] = [getById("picker"), getById("slider")];
const readouts = [...document.querySelectorAll(".readout")];
const classRows = [...document.querySelectorAll("#classes tbody tr")]; // in the picker's order
let selectedStop = null; // null leaves each model at its own operating point

const getStop = (model) => selectedStop ?? model.start;

function findPoint(row, stop) {
  const [, ...values] = row.points.findLast(([first]) => first <= stop);
  return Object.fromEntries(FIELDS.map((key, i) => [key, values[i]]));
}

// Keeps every digit of a threshold such as 0.9999992, which would round to 1.
function formatConfidence(value) {
  return /\.\d{4,14}$/.test(value) ? String(value) : formatMetric(value);
}

function getConfidenceCurve(row, key) {
  const column = 1 + FIELDS.indexOf(key);
  let index = 0;
  return stops.map((confidence, stop) => {
    if (row.points[index + 1]?.[0] === stop) index++;
    return [confidence, row.points[index][column]];
  });
}

// The data omits the interior of constant segments, where the pointer also needs values.
function getRecallCurve({ curve }) {
  const filled = [];
  for (const [recall, precision] of curve) {
    const [previousRecall, previousPrecision] = filled.at(-1) ?? [];
    if (precision === previousPrecision)
      for (let i = Math.round(previousRecall * 200) + 1; i < Math.round(recall * 200); i++) filled.push([i / 200, precision]);
    filled.push([recall, precision]);
  }
  return filled;
}

const plots = [
  {
    chart: new Chart({ title: "Precision against recall", xLabel: "Recall", yLabel: "Precision", low: 0, high: 1 }),
    points: getRecallCurve,
    legendText: (row) => `AP ${formatMetric(row.ap)}`,
    // The mean curve averages at equal recall, so the means at one confidence do not lie on it.
    marker: (point) => (picker.selectedIndex || picker.length === 2 ? [point.recall, point.precision] : [null, null]),
  },
  ...Object.entries(RATES).map(([key, yLabel]) => ({
    chart: new Chart({ title: yLabel, xLabel: "Confidence", yLabel, low: stops.at(-1), high: stops[0] }),
    points: (row) => getConfidenceCurve(row, key),
    marker: (point, confidence) => [confidence, point[key]],
  })),
];

function showPoint() {
  const points = models.map((model) => findPoint(model.rows[picker.selectedIndex], getStop(model)));
  const confidences = models.map((model) => stops[getStop(model)]);
  readouts.forEach((readout, i) => {
    for (const cell of readout.querySelectorAll("dd")) {
      const { key } = cell.dataset;
      const value = key === "confidence" ? confidences[i] : points[i][key];
      cell.textContent =
        key === "confidence" ? formatConfidence(value) : key in RATES ? formatMetric(value) : value.toLocaleString("en");
    }
  });
  for (const { chart, marker } of plots) chart.setMarkers(points.map((point, i) => marker(point, confidences[i])));
}

function updateClassTable() {
  if (!classRows.length) return;
  const stop = getStop(models[0]);
  const columns = FIELDS.map((key) => [key, document.querySelector(`#classes [data-key=${key}]`).cellIndex]);
  classRows.forEach((tableRow, i) => {
    const point = findPoint(models[0].rows[i], stop);
    for (const [key, column] of columns) {
      const text = key in RATES ? formatMetric(point[key]) : String(point[key]);
      const textNode = tableRow.cells[column].firstChild;
      if (textNode.data !== text) textNode.data = text;
    }
  });
  const source = selectedStop === null ? "the operating" : "the slider's";
  getById("table-confidence").textContent = `${source} confidence, ${formatConfidence(stops[stop])}`;
}

function setStop(stop) {
  selectedStop = stop;
  slider.value = slider.max - getStop(models[0]);
  slider.ariaValueText = formatMetric(stops[getStop(models[0])]);
  getById("reset").disabled = stop === null;
  showPoint();
  if (stop === null || classRows.length <= MAX_LIVE_ROWS) updateClassTable();
}

function showClass() {
  for (const { chart, points, legendText } of plots)
    chart.setLines(
      models.map((model, i) => {
        const row = model.rows[picker.selectedIndex];
        const label = readouts[i].querySelector(".model");
        const color = label?.classList[1] ?? "color-0";
        return { color, name: label?.textContent, points: points(row), legendText: legendText?.(row) };
      }),
    );
  showPoint();
}

function drawClassBackdrops() {
  const rows = models[0].rows.slice(1).filter(({ ap }) => ap !== null);
  if (models.length > 1 || rows.length < 2 || rows.length > MAX_BACKDROP_CURVES) return;
  for (const { chart, points } of plots) chart.setBackdrop(rows.map(points));
  getById("charts").after(createElement("p", { className: "caption" }, "Each gray line is one class."));
}

function linkClassesToCurves() {
  classRows.forEach(({ cells: [name] }, i) => {
    const onclick = () => {
      picker.selectedIndex = i;
      showClass();
    };
    name.replaceChildren(createElement("a", { href: "#curves", onclick }, name.textContent));
  });
}

getById("charts").append(...plots.map(({ chart }) => chart.node));
getById("no-scripts").remove();
getById("explorer").hidden = false;
slider.max = stops.length - 1;
slider.oninput = () => setStop(slider.max - slider.value);
slider.onchange = updateClassTable;
getById("reset").onclick = () => setStop(null);
picker.onchange = showClass;
drawClassBackdrops();
linkClassesToCurves();
showClass();
setStop(null);
