// Sorting, searching, and bars that visualize the cells beside them.

const MAX_UNSCROLLED_ROWS = 16; // a table with more rows scrolls

const isTotal = (row) => row.cells[0].classList.contains("bold");
const parseCell = (cell) => parseFloat(cell.textContent.replace("<", ""));
const collator = new Intl.Collator("en", { numeric: true });

// Undefined values go last in either direction, and ties keep the order that the report gave them.
function sortRows(table, rows, heading, sign) {
  const isText = heading.classList.contains("text");
  const keyed = rows.map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: isText ? cell.textContent : parseCell(cell) };
  });
  keyed.sort(({ key: a }, { key: b }) =>
    isText ? sign * collator.compare(a, b) : isNaN(a) - isNaN(b) || sign * (a - b) || 0,
  );
  for (const { row } of keyed) table.tBodies[0].append(row);
}

function enableSorting(table, rows) {
  const headings = [...table.tHead.rows[0].cells];
  for (const heading of headings) {
    const onclick = () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      sortRows(table, rows, heading, sign);
    };
    const title = `Sort by ${heading.textContent}`;
    heading.replaceChildren(createElement("button", { type: "button", title, onclick }, heading.textContent));
  }
}

function enableSearch(container, rows) {
  const input = createElement("input", { type: "search", placeholder: "Find a class", ariaLabel: "Find a class" });
  const countOutput = createElement("output");
  input.oninput = () => {
    const query = input.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.cells[0].textContent.toLowerCase().includes(query);
    const all = `${rows.length} ${rows.length === 1 ? "class" : "classes"}`;
    countOutput.value = query ? `${rows.filter((row) => !row.hidden).length} of ${all}` : all;
  };
  input.oninput();
  container.prepend(createElement("div", { className: "search" }, input, countOutput));
}

function getColumnCells(table, heading) {
  return [...table.tBodies[0].rows].map((row) => row.cells[heading.cellIndex]);
}

function drawBars(table, heading) {
  for (const cell of getColumnCells(table, heading)) {
    cell.classList.add("bar");
    cell.style.setProperty("--value", parseCell(cell) || 0);
  }
}

// The intervals of a table's changes, on one scale with zero in the middle.
function drawIntervals(table, heading) {
  const intervals = getColumnCells(table, heading)
    .map((cell) => ({ cell, bounds: cell.textContent.split(" to ").map(Number) }))
    .filter(({ bounds }) => bounds.length === 2);
  const maxMagnitude = intervals.reduce((max, { bounds }) => Math.max(max, ...bounds.map(Math.abs)), 0.001);
  for (const { cell, bounds } of intervals) {
    const line = createElement("i", { className: cell.parentNode.lastElementChild.className });
    line.style.left = `${50 + (50 * bounds[0]) / maxMagnitude}%`;
    line.style.right = `${50 - (50 * bounds[1]) / maxMagnitude}%`;
    cell.append(createElement("span", { className: "interval" }, line));
  }
}

// A fading edge indicates that there are more columns to scroll to.
function fadeEdge(container) {
  container.onscroll = () =>
    container.classList.toggle("clipped", container.scrollLeft + container.clientWidth < container.scrollWidth - 2);
  new ResizeObserver(container.onscroll).observe(container);
}

for (const table of document.querySelectorAll(".table table")) {
  const rows = [...table.tBodies[0].rows].filter((row) => !isTotal(row));
  const container = table.closest(".class-table");
  if (container) enableSearch(container, rows);
  if (rows.length > 2) enableSorting(table, rows);
  table.parentNode.classList.toggle("long", rows.length > MAX_UNSCROLLED_ROWS);
  fadeEdge(table.parentNode);
  for (const heading of table.tHead.rows[0].cells) {
    if (container && heading.dataset.key === "mAP") drawBars(table, heading);
    if (heading.classList.contains("change")) drawIntervals(table, heading);
  }
}
