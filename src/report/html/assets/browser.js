// The browser's controls: the filters, the pages of cards, the viewer, and the links from bars and cells.

const PAGE_SIZES = { images: 24, crops: 48 };
const MAX_TAGS = { card: 4, viewer: 40 }; // of each layer

const cards = getById("cards");
const viewer = getById("viewer");
const viewerStage = viewer.querySelector(".stage");
const formatCount = (count) => count.toLocaleString("en-US");
const pluralize = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

// An item is a card: an image with the examples that pass the filter, or one example.
let items = [];
let itemIndex = 0;
let pageIndex = 0;
let viewedExample = null; // in the viewer; null for all those of the item
let isZoomed = false;
let usesOperatingConfidence = true; // its input shows it rounded

const getPageSize = () => PAGE_SIZES[form.view.value];
const getPageItems = () => items.slice(pageIndex * getPageSize(), (pageIndex + 1) * getPageSize());
const isItemMarked = ({ examples }) => examples.some(isMarked);

function updateMarks() {
  getPageItems().forEach((item, i) => (cards.children[i].querySelector("input").checked = isItemMarked(item)));
  viewer.querySelector('[data-key=" "]').ariaPressed = viewer.open && isItemMarked(items[itemIndex]);
  const count = listMarkedImages().length;
  getById("export-marks").textContent = `Export ${pluralize(count, "marked image")}`;
  getById("export-marks").disabled = getById("clear-marks").disabled = !count;
  getById("undo-marks").disabled = !markHistory.length;
}

function markExamples(examples, value) {
  setMarks(examples, value);
  updateMarks();
}

const toggleMark = (item) => markExamples(item.examples, !isItemMarked(item));

function summarizeExamples(examples) {
  const counts = { FP: 0, FN: 0, TP: 0, other: 0 };
  for (const { group } of examples)
    counts[group.isError ? (group.isObject ? "FN" : "FP") : KINDS.get("tp").test(group) ? "TP" : "other"]++;
  return Object.entries(counts).flatMap(([name, count]) => (count ? `${count} ${name}` : [])).join(", ");
}

function createCard(item, index) {
  const { image, examples } = item;
  const { name, warning, jpeg } = image.source;
  const isCrop = form.view.value === "crops";
  const title = isCrop ? formatTag(examples[0]) : name;
  const detail = (isCrop ? describeExample(examples[0]) : summarizeExamples(examples)) + (warning && (jpeg || !isCrop) ? `; ${warning}` : "");
  const checkbox = createElement("input", { type: "checkbox", tabIndex: -1, ariaLabel: "Marked" });
  const card = createElement(
    "figure",
    { tabIndex: 0 },
    createElement("div", { className: "stage" }, createFrame(image, examples, isCrop && 1)),
    createElement("figcaption", { title: `${name}\n${detail}` }, createElement("strong", {}, title), createElement("small", {}, detail)),
    checkbox,
  );
  card.addEventListener("focusin", () => (itemIndex = index));
  card.onclick = ({ target }) => (target === checkbox ? toggleMark(item) : openViewer(index));
  return card;
}

function tagCards() {
  tagFrames(cards.querySelectorAll(".frame"), MAX_TAGS.card);
}

function showPage(index) {
  const pageCount = Math.max(1, Math.ceil(items.length / getPageSize()));
  pageIndex = index;
  cards.className = `gallery ${form.view.value}`;
  cards.replaceChildren(...getPageItems().map((item, i) => createCard(item, pageIndex * getPageSize() + i)));
  getById("page-number").textContent = `Page ${pageIndex + 1} of ${pageCount}`;
  getById("previous-page").disabled = pageIndex === 0;
  getById("next-page").disabled = pageIndex === pageCount - 1;
  tagCards();
  updateMarks();
}

function focusCard(index) {
  const page = Math.floor(index / getPageSize());
  if (page !== pageIndex) showPage(page);
  cards.children[index % getPageSize()].focus();
}

// The viewer

function drawViewer() {
  const { image, examples } = items[itemIndex];
  const aspect = viewerStage.clientWidth / viewerStage.clientHeight;
  viewerStage.style.setProperty("--stage-aspect", aspect);
  viewerStage.replaceChildren(createFrame(image, viewedExample ? [viewedExample] : examples, isZoomed && aspect));
  tagFrames(viewerStage.children, MAX_TAGS.viewer);
  viewer.querySelector('[data-key="z"]').ariaPressed = isZoomed;
  viewer.querySelectorAll("li button").forEach((button, i) => (button.ariaCurrent = examples[i] === viewedExample));
}

function createExampleRow(example) {
  const button = createElement(
    "button",
    { type: "button", className: data.layers[example.layer][0] },
    createElement("strong", {}, formatTag(example)),
    createElement("small", {}, describeExample(example)),
    createElement("small", {}, capitalize(example.key)),
  );
  button.onclick = () => {
    viewedExample = viewedExample === example ? null : example;
    isZoomed = viewedExample !== null;
    drawViewer();
  };
  return createElement("li", {}, button);
}

function showInViewer(index) {
  const { image, examples } = items[index];
  itemIndex = index;
  isZoomed &&= !viewedExample;
  viewedExample = null;
  getById("viewer-name").textContent = image.source.name;
  getById("viewer-position").textContent = [`${index + 1} of ${items.length}`, image.source.warning].filter(Boolean).join("; ");
  getById("viewer-examples").replaceChildren(...examples.map(createExampleRow));
  viewer.focus();
  drawViewer();
  updateMarks();
}

function openViewer(index) {
  viewedExample = null;
  isZoomed = form.view.value === "crops";
  viewer.showModal();
  showInViewer(index);
}

function closeViewer() {
  const index = itemIndex;
  viewer.close();
  focusCard(index);
}

function moveBy(step) {
  const index = Math.max(0, Math.min(itemIndex + step, items.length - 1));
  (viewer.open ? showInViewer : focusCard)(index);
}

const getColumnCount = () => getComputedStyle(cards).gridTemplateColumns.split(" ").length;
const COMMON_KEYS = { ArrowLeft: () => moveBy(-1), ArrowRight: () => moveBy(1), " ": () => toggleMark(items[itemIndex]) };
const CARD_KEYS = {
  ...COMMON_KEYS,
  ArrowUp: () => moveBy(-getColumnCount()),
  ArrowDown: () => moveBy(getColumnCount()),
  Enter: () => openViewer(itemIndex),
};
const VIEWER_KEYS = {
  ...COMMON_KEYS,
  Escape: closeViewer,
  z() {
    isZoomed = !isZoomed;
    drawViewer();
  },
  h: () => (viewer.querySelector('[data-key="h"]').ariaPressed = viewer.classList.toggle("shapes-hidden")),
};

function bindKeys(element, actions) {
  element.onkeydown = (event) => {
    const action = actions[event.key] ?? actions[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
}

// The filters

const cellTests = new Map(); // of the options of the pair filter

function createPairOption(trueName, predictedName, test, count) {
  const option = new Option(`${trueName} → ${predictedName} (${formatCount(count)})`);
  cellTests.set(option, test);
  return option;
}

const parseScore = (input, fallback) => (input.value === "" ? fallback : input.valueAsNumber);

function showStatus({ examples, total, isExact }, imageCount) {
  const totalText = form.isMarkedOnly.checked ? "" : `${formatCount(examples.length)} of ${isExact ? "" : "at most "}`;
  const noun = form.isMarkedOnly.checked ? pluralize(examples.length, "marked example") : pluralize(total, "example");
  const coverage = `This page has ${formatCount(images.length)} of the run's ${pluralize(data.imageCount, "image")}`;
  const hint = examples.some(({ group }) => group.isBelowConfidence) && examples.length < total
    ? ", with the highest-scoring predictions below the operating confidence"
    : "";
  const thumbnailHint = images.length && !images.some(({ source }) => source.jpeg) ? " For thumbnails, pass --image-dir." : "";
  getById("status").replaceChildren(
    createElement("strong", {}, `Showing ${totalText}${noun}`),
    `, in ${pluralize(imageCount, "image")}`,
    createElement("small", {}, `${coverage}${hint}.${thumbnailHint}`),
  );
}

function applyFilters() {
  const selection = selectExamples({
    kind: form.kind.value,
    category: Number(form.category.value),
    testCell: cellTests.get(form.pair.selectedOptions[0]),
    slice: form.slice.selectedIndex - 1,
    minScore: usesOperatingConfidence ? null : parseScore(form.minScore, -Infinity),
    maxScore: parseScore(form.maxScore, Infinity),
  });
  if (form.isMarkedOnly.checked) selection.examples = selection.examples.filter(isMarked);
  // Predictions by descending score, then objects by descending size.
  const getArea = ({ box }) => box[2] * box[3];
  const examples = selection.examples.sort((a, b) => (a.score === null) - (b.score === null) || b.score - a.score || getArea(b) - getArea(a));
  const byImage = Map.groupBy(examples, ({ image }) => image);
  items = form.view.value === "crops"
    ? examples.map((example) => ({ image: example.image, examples: [example] }))
    : [...byImage].map(([image, examples]) => ({ image, examples })).sort((a, b) => b.examples.length - a.examples.length);
  itemIndex = 0;
  for (const button of document.querySelectorAll("[data-review]")) button.ariaPressed = button.dataset.review === form.kind.value;
  getById("mark-all").disabled = !items.length;
  showStatus(selection, byImage.size);
  showPage(0);
}

// Resets the filters that the argument does not name.
function setFilters({ kind = "errors", pairOption = form.pair.options[0], includesAllScores = false, view = form.view.value }) {
  form.kind.value = kind;
  form.view.value = view;
  pairOption.selected = true;
  form.category.selectedIndex = form.slice.selectedIndex = 0;
  form.isMarkedOnly.checked = false;
  usesOperatingConfidence = !includesAllScores;
  form.minScore.value = includesAllScores || data.confidence === null ? "" : Number(data.confidence.toPrecision(3));
  form.maxScore.value = "";
  form.slider.value = form.minScore.value || form.slider.min;
  applyFilters();
}

function handleFilterInput({ target }) {
  if (target === form.slider) form.minScore.value = target.value === target.min ? "" : target.value;
  if (target === form.minScore) form.slider.value = target.value || form.slider.min;
  usesOperatingConfidence &&= target !== form.slider && target !== form.minScore;
  applyFilters();
}

function linkToExamples(element, getFilters) {
  const follow = () => {
    setFilters({ view: "crops", ...getFilters() });
    getById("examples").scrollIntoView();
    cards.firstChild?.focus({ preventScroll: true });
  };
  element.classList.add("filter-link");
  Object.assign(element, { tabIndex: 0, onclick: follow });
  bindKeys(element, { Enter: follow });
}

function initializeFilters() {
  form.kind.append(...[...KINDS].map(([kind, { title }]) => new Option(title, kind)));
  const usedClasses = new Set(groups.flatMap(({ category, trueClass }) => [category, trueClass]));
  [...form.category.options].forEach((option, i) => (i && !usedClasses.has(i - 1) ? option.remove() : (option.value = i - 1)));
  form.slice.parentNode.hidden = !data.slices.length;
  form.pair.append(new Option("All pairs"));
  for (const { trueClass, predictedClass, count } of listConfusedPairs()) {
    const test = (group) => group.trueClass === trueClass && group.predictedClass === predictedClass;
    form.pair.append(createPairOption(classNames[trueClass], classNames[predictedClass], test, count));
  }
  const min = Math.floor(allExamples.reduce((low, { score }) => Math.min(low, score), 0));
  const max = Math.ceil(allExamples.reduce((high, { score }) => Math.max(high, score), 1));
  Object.assign(form.slider, { min, max, step: (max - min) / 100 });
  for (const button of document.querySelectorAll("[data-review]")) {
    const { title, test } = KINDS.get(button.dataset.review);
    const count = sumCounts(groups.filter(test));
    Object.assign(button, { textContent: `${title} (${formatCount(count)})`, disabled: !count });
    button.onclick = () => setFilters({ kind: button.dataset.review, view: "crops" });
  }
}

// Bars and cells count predictions below the operating confidence too: TIDE always, a matrix under some protocols.
function initializeLinks() {
  for (const bar of document.querySelectorAll(".costs dl"))
    linkToExamples(bar, () => ({ kind: bar.querySelector("strong").textContent, includesAllScores: true }));
  const getCellFilters = (pairOption) => ({
    kind: "all",
    pairOption,
    includesAllScores: groups.some((group) => group.isBelowConfidence && cellTests.get(pairOption)(group)),
  });
  document.querySelectorAll(".pairs tbody tr").forEach((row, i) => {
    const option = form.pair.options[i + 1];
    linkToExamples(row, () => getCellFilters(option));
  });
  const rows = [...document.querySelectorAll(".matrix tbody tr")];
  const matrixOptions = createElement("optgroup", { label: "Cells of the matrix" });
  rows.forEach((row, predictedIndex) =>
    row.querySelectorAll("td").forEach((cell, trueIndex) => {
      if (!cell.title) return;
      const test = (group) => data.matrixIndices[group.trueClass] === trueIndex && data.matrixIndices[group.predictedClass] === predictedIndex;
      const [trueName, predictedName] = [rows[trueIndex], row].map(({ cells }) => cells[0].textContent);
      const option = createPairOption(trueName, predictedName, test, Number(cell.firstChild.textContent));
      linkToExamples(cell, () => {
        matrixOptions.replaceChildren(option);
        form.pair.append(matrixOptions);
        return getCellFilters(option);
      });
    }),
  );
  for (const [selector, text] of [["#errors .lead", " Select a bar for its examples."], ["#confusion .lead", " Select a cell for its examples."]])
    document.querySelector(selector).append(text);
}

function turnPage(step) {
  showPage(pageIndex + step);
  getById("examples").scrollIntoView();
}

initializeFilters();
initializeLinks();
bindKeys(cards, CARD_KEYS);
bindKeys(viewer, VIEWER_KEYS);
for (const button of viewer.querySelectorAll("[data-key]")) button.onclick = VIEWER_KEYS[button.dataset.key];
Object.assign(getById("filters"), { oninput: handleFilterInput, onsubmit: (event) => event.preventDefault() });
getById("reset-filters").onclick = () => setFilters({});
getById("previous-page").onclick = () => turnPage(-1);
getById("next-page").onclick = () => turnPage(1);
getById("mark-all").onclick = () => markExamples(items.flatMap(({ examples }) => examples), true);
getById("clear-marks").onclick = () => markExamples(allExamples, false);
getById("undo-marks").onclick = () => {
  undoMarks();
  updateMarks();
};
getById("export-marks").onclick = exportMarkedImages;
document.querySelector(".layer-legend").onchange = tagCards;
addEventListener("resize", () => {
  if (cards.isConnected) tagCards();
  if (viewer.open) drawViewer();
});
setFilters({});
