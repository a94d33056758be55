// Drawing an image of the browser, whole or cropped, and describing its examples.

const CROP_MARGIN = 1.7; // a crop's side over that of its examples
const MIN_CROP_SIDE = 240; // of the 4,000 units of an image's longer side

function createSvgElement(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const formatTag = ({ category, score }) => classNames[category] + (score === null ? "" : ` ${score.toFixed(2)}`);

const getPartners = ({ image, partnerId, cellPartnerId }) =>
  [partnerId, cellPartnerId].map((id) => image.instances.get(id)).filter(Boolean);

function describeExample(example) {
  const { type, issue, isObject } = example.group;
  const [partner] = getPartners(example);
  const overlap = partner && `${data.similarity} ${example.iou.toFixed(2)}`;
  if (isObject) return partner ? `Missed; predicted ${formatTag(partner)}, ${overlap}` : "Missed";
  if (issue === "wrong-labels") return `Likely wrong label: ${formatTag(partner)}`;
  if (issue === "missing-labels") return "Likely missing label";
  if (!partner) return capitalize(type);
  return `${capitalize(type)}, ${partner.category === example.category ? overlap : `labeled ${formatTag(partner)}`}`;
}

function createShape(instance, isContext) {
  const { box: [x, y, width, height], lines, points, tagX, group, layer } = instance;
  const title = createSvgElement("title", {}, `${formatTag(instance)}\n${group ? describeExample(instance) : data.layers[layer][1]}`);
  const attributes = isContext ? { class: "context" } : {};
  if (lines === undefined)
    return createSvgElement("rect", { ...attributes, x, y, width: Math.max(width, 1), height: Math.max(height, 1) }, title);
  return createSvgElement(
    "g",
    attributes,
    title,
    createSvgElement("path", { d: lines }),
    ...(points ? [createSvgElement("path", { class: "points", d: points })] : []),
    createSvgElement("line", { x1: tagX, y1: y, x2: tagX, y2: y + height }),
  );
}

// A region of this aspect ratio around the instances, inside the image if it fits.
function computeCrop(image, instances, aspect) {
  const [[centerX, sizeX], [centerY, sizeY]] = [0, 1].map((axis) => {
    const extent = axis ? image.height : image.width;
    const clamp = (position) => Math.max(0, Math.min(position, extent));
    const low = clamp(Math.min(...instances.map(({ box }) => box[axis])));
    const high = clamp(Math.max(...instances.map(({ box }) => box[axis] + box[axis + 2])));
    return [(low + high) / 2, Math.min(Math.max(CROP_MARGIN * (high - low), MIN_CROP_SIDE), extent)];
  });
  const width = Math.max(sizeX, sizeY * aspect);
  const height = width / aspect;
  const getStart = (center, size, extent) => (size > extent ? (extent - size) / 2 : Math.max(0, Math.min(center - size / 2, extent - size)));
  return { x: getStart(centerX, width, image.width), y: getStart(centerY, height, image.height), width, height };
}

const createJpeg = (region, base64) => createSvgElement("image", { ...region, preserveAspectRatio: "none", href: `data:image/jpeg;base64,${base64}` });

// The sharper parts of the image that overlap `region`.
function createPatches(image, region) {
  return (image.source.patches?.split(";").slice(0, -1) ?? []).flatMap((patch) => {
    const [x, y, width, height, base64] = patch.split(" ");
    const bounds = { x: x * image.width, y: y * image.height, width: width * image.width, height: height * image.height };
    return overlaps(region, bounds) ? [createJpeg(bounds, base64)] : [];
  });
}

// `examples` and their partners stand out from the image's other instances. With `cropAspect`, it shows only
// their region.
function createFrame(image, examples, cropAspect) {
  const focus = new Set([...examples, ...examples.flatMap(getPartners)]);
  const whole = { x: 0, y: 0, width: image.width, height: image.height };
  const region = cropAspect ? computeCrop(image, [...focus], cropAspect) : whole;
  const isVisible = ({ group, box: [x, y, width, height] }) => !group?.isBelowConfidence && overlaps(region, { x, y, width, height });
  const layers = data.layers.map(([name]) => createSvgElement("g", { class: name }));
  const shapes = new Map();
  for (const instance of image.instances.values()) {
    if (!focus.has(instance) && !isVisible(instance)) continue;
    shapes.set(instance, createShape(instance, !focus.has(instance)));
    layers[instance.layer].append(shapes.get(instance));
  }
  const { jpeg } = image.source;
  const backdrop = jpeg
    ? createJpeg(whole, jpeg)
    : createSvgElement("path", { class: "backdrop", d: `M0 0H${image.width}V${image.height}H0z` });
  const patches = cropAspect ? createPatches(image, region) : [];
  const svg = createSvgElement("svg", { viewBox: Object.values(region).join(" "), role: "img", "aria-label": image.source.name }, backdrop, ...patches, ...layers);
  const frame = createElement("div", { className: "frame", taggedShapes: [...focus].map((instance) => shapes.get(instance)) }, svg);
  frame.style.setProperty("--aspect", region.width / region.height);
  return frame;
}

function tagFrames(frames, maxTags) {
  const isShown = (shape) => getById(`show-${shape.parentNode.classList}`).checked;
  placeTags([...frames], (frame) => {
    const layers = Map.groupBy(frame.taggedShapes.filter(isShown), (shape) => shape.parentNode);
    return [...layers.values()].flatMap((shapes) => shapes.slice(0, maxTags));
  });
}
