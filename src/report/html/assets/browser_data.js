// The browser's data as objects, and which examples a filter selects.

const data = JSON.parse(getById("series").textContent);
const form = getById("filters").elements;
const classNames = [...[...form.category.options].slice(1).map((option) => option.textContent), "background"];
const BACKGROUND = classNames.length - 1;
const errorTypes = data.labels.slice(0, 6).map(([name]) => name);
const ISSUES = [null, "wrong-labels", "missing-labels"];

// A group is all the examples of the run that no filter but slice and confidence tells apart.
const groups = data.groups.map(([count, category, trueClass, predictedClass, label, isObject, isBelowConfidence, issue]) => {
  const [type, description] = data.labels[label];
  const isError = errorTypes.includes(type) || type === "low_score";
  return { count, category, trueClass, predictedClass, type, description, isObject, isBelowConfidence, isError, issue: ISSUES[issue] };
});

function parseInstance(image, fields) {
  const [id, index, group, category, layer, score, partnerId, cellPartnerId, iou, box, tagX, lines, points] = fields;
  const key = `${score === null ? "object" : "prediction"} ${index}`;
  return { image, id, key, group: groups[group], category, layer, score, partnerId, cellPartnerId, iou, box, tagX, lines, points };
}

const imageElements = [...getById("image-data").children];
const images = data.images.map(([width, height, ...rows], index) => {
  const image = { width, height, source: imageElements[index].dataset };
  image.instances = new Map(rows.map((fields) => [fields[0], parseInstance(image, fields)]));
  image.examples = [...image.instances.values()].filter(({ group }) => group);
  return image;
});
const allExamples = images.flatMap(({ examples }) => examples);

const capitalize = (text) => text[0].toUpperCase() + text.slice(1);

// The choices of the error type filter. An object counts under a type only as missed, as in TIDE.
const KINDS = new Map([
  ["errors", { title: "All errors (FP + FN)", test: (group) => group.isError }],
  ["fp", { title: "False positives", test: (group) => group.isError && !group.isObject }],
  ["fn", { title: "False negatives", test: (group) => group.isError && group.isObject }],
  ...errorTypes.map((type) => [
    type,
    { title: capitalize(type), test: (group) => group.type === type && (!group.isObject || type === "missed") },
  ]),
  ["wrong-labels", { title: "Likely wrong labels", test: (group) => group.issue === "wrong-labels" }],
  ["missing-labels", { title: "Likely missing labels", test: (group) => group.issue === "missing-labels" }],
  ["tp", { title: "True positives", test: (group) => group.type === "correct" && !group.isObject }],
  ["all", { title: "Everything", test: () => true }],
]);

const sumCounts = (list) => list.reduce((sum, { count }) => sum + count, 0);

// The cells between two classes, in the order of the table of confused pairs.
function listConfusedPairs() {
  const pairs = new Map();
  for (const { trueClass, predictedClass, count } of groups) {
    if (trueClass === predictedClass || trueClass === BACKGROUND || predictedClass === BACKGROUND) continue;
    const key = `${trueClass} ${predictedClass}`;
    pairs.set(key, { trueClass, predictedClass, count: count + (pairs.get(key)?.count ?? 0) });
  }
  return [...pairs.values()].sort((a, b) => b.count - a.count || a.trueClass - b.trueClass || a.predictedClass - b.predictedClass);
}

// Returns the page's examples that pass `filter`, and their count in the whole run, or an upper bound on it.
// `filter.minScore` is null for the operating confidence.
function selectExamples({ kind, category, testCell, slice, minScore, maxScore }) {
  const excludesLowScores = minScore === null || minScore > data.confidence;
  const selectedGroups = new Set(
    groups.filter(
      (group) =>
        KINDS.get(kind).test(group) &&
        (category < 0 || group.category === category || (kind === "wrong-labels" && group.trueClass === category)) &&
        (!testCell || testCell(group)) &&
        !(excludesLowScores && group.isBelowConfidence),
    ),
  );
  const candidates = slice < 0 ? allExamples : data.slices[slice].flatMap((index) => images[index].examples);
  const isInRange = ({ score }) => score === null || (score >= (minScore ?? -Infinity) && score <= maxScore);
  const hasRange = (minScore ?? -Infinity) > -Infinity || maxScore < Infinity;
  const examples = candidates.filter((example) => selectedGroups.has(example.group) && isInRange(example));
  // What the page has, but the slice or the range excludes, is known not to count.
  const excludedCount = allExamples.filter(({ group }) => selectedGroups.has(group)).length - examples.length;
  const total = sumCounts([...selectedGroups]) - excludedCount;
  const dependsOnScores = hasRange && [...selectedGroups].some(({ isObject }) => !isObject);
  return { examples, total, isExact: total === examples.length || (slice < 0 && !dependsOnScores) };
}
