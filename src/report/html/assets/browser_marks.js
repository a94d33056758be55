// The marked examples, which the browser remembers for this run, and their export.

const STORAGE_KEY = `boxeval marks ${data.runId}`;
const MAX_UNDO_STEPS = 50;

// Storage is unavailable in a sandboxed frame, where marks then last until the page closes.
function accessStorage(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

let marks = new Set(accessStorage((storage) => JSON.parse(storage.getItem(STORAGE_KEY))));
const markHistory = [];
const isMarked = ({ key }) => marks.has(key);
const listMarkedImages = () => images.filter(({ examples }) => examples.some(isMarked));
const saveMarks = () => accessStorage((storage) => storage.setItem(STORAGE_KEY, JSON.stringify([...marks])));

function setMarks(examples, value) {
  markHistory.push(new Set(marks));
  markHistory.splice(0, markHistory.length - MAX_UNDO_STEPS);
  for (const { key } of examples) marks[value ? "add" : "delete"](key);
  saveMarks();
}

function undoMarks() {
  marks = markHistory.pop();
  saveMarks();
}

function exportMarkedImages() {
  const lines = listMarkedImages().map(({ source }) => `${source.entry}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/plain" }));
  createElement("a", { href, download: "images.txt" }).click();
}
