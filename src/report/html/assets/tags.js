// Tags on the boxes of an image, where they fit.

const overlaps = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

// Above or below its box, where it overlaps no other tag.
function findTagBounds(box, { width, height }, frame, occupied) {
  const x = Math.max(0, Math.min(box.x - frame.x, frame.width - width));
  return [box.top - height, box.bottom]
    .map((y) => ({ x, y: Math.max(0, Math.min(y - frame.y, frame.height - height)), width, height }))
    .find((bounds) => !occupied.some((other) => overlaps(bounds, other)));
}

function createTags(frame, boxes) {
  const tags = boxes.map((box) =>
    createElement("span", { className: `tag ${box.parentNode.classList}` }, box.textContent.split("\n")[0]),
  );
  for (const old of frame.querySelectorAll(".tag")) old.remove();
  frame.append(...tags);
  return tags;
}

// The `inset` of each tag, or undefined where it does not fit.
function computeInsets(frame, boxes, tags) {
  const frameBounds = frame.getBoundingClientRect();
  const occupied = [];
  return boxes.map((box, i) => {
    const anchor = box.querySelector("line") ?? box;
    const bounds = findTagBounds(anchor.getBoundingClientRect(), tags[i].getBoundingClientRect(), frameBounds, occupied);
    if (bounds) occupied.push(bounds);
    return bounds && `${(100 * bounds.y) / frameBounds.height}% auto auto ${(100 * bounds.x) / frameBounds.width}%`;
  });
}

// Each box of `selectBoxes(frame)` is in the group of its layer, and has a title whose first line is its tag. All
// frames are measured between two rounds of changes, so that the page is laid out once.
function placeTags(frames, selectBoxes) {
  const boxes = frames.map(selectBoxes);
  const tags = frames.map((frame, i) => createTags(frame, boxes[i]));
  const insets = frames.flatMap((frame, i) => computeInsets(frame, boxes[i], tags[i]));
  tags.flat().forEach((tag, i) => (insets[i] ? (tag.style.inset = insets[i]) : tag.remove()));
}
