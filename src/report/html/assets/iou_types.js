// The switch between IoU types. The document contains the elements of one type at a time, so ids stay unique and
// each type keeps the state of its controls.

function initializeIouType() {
{{scripts}}}

const SWAPPED_SELECTORS = [".input-counts", "nav", "main", "footer dl", "#series"];
const STICKY_HEIGHT = 124; // of the switch and the navigation links, in pixels

const typeRoots = [document, ...[...document.querySelectorAll("template")].map(({ content }) => document.adoptNode(content))];
const typeElements = typeRoots.map((root) => SWAPPED_SELECTORS.map((selector) => root.querySelector(selector)));
const typeButtons = [...document.querySelectorAll(".iou-types button")];
const initializedTypes = new Set();
let selectedType = 0;

// A thumbnail is embedded once, and must stay in the document for the other types to refer to it.
for (const image of typeRoots.flatMap((root) => [...root.querySelectorAll("image")])) {
  const reference = document.createElementNS(image.namespaceURI, "use");
  reference.setAttribute("href", `#${image.id}`);
  image.replaceWith(reference);
  document.querySelector("#thumbnails defs").append(image);
}

// The section in view keeps its position on the screen.
function selectIouType(index) {
  const section = [...document.querySelectorAll("section")].findLast((e) => e.getBoundingClientRect().top < STICKY_HEIGHT);
  const top = section?.getBoundingClientRect().top;
  typeElements[selectedType].forEach((element, i) => element.replaceWith(typeElements[index][i]));
  selectedType = index;
  typeButtons.forEach((button, i) => button.setAttribute("aria-pressed", i === index));
  if (!initializedTypes.has(index)) initializeIouType();
  initializedTypes.add(index);
  const counterpart = section && document.getElementById(section.id);
  if (counterpart) scrollBy(0, counterpart.getBoundingClientRect().top - top);
}

typeButtons.forEach((button, i) => Object.assign(button, { disabled: false, onclick: () => selectIouType(i) }));
selectIouType(0);
