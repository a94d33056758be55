// A line chart in SVG, with values on hover. Its vertical axis runs from 0 to 1.

const CHART = { width: 480, height: 250, left: 40, right: 464, top: 10, bottom: 206 };

function createSvgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const formatMetric = (value) => (value === null ? "n/a" : value.toFixed(3));

class Chart {
  // A line is {color, name, points: [[x, y]...], legendText}; y may be null. `xLabel` names the horizontal axis.
  constructor({ title, xLabel, yLabel, low, high }) {
    Object.assign(this, { xLabel, yLabel, low, high, lines: [] });
    [this.backdropLayer, this.lineLayer, this.markerLayer, this.cursor] = [0, 1, 2, 3].map(() =>
      createSvgElement("g", {}),
    );
    const viewBox = `0 0 ${CHART.width} ${CHART.height}`;
    this.svg = createSvgElement("svg", { viewBox, role: "img", "aria-label": title }, ...this.createAxes());
    this.svg.append(this.backdropLayer, this.lineLayer, this.markerLayer, this.cursor);
    this.tooltip = createElement("div", { className: "tooltip", hidden: true });
    this.legend = createElement("span", { className: "legend" });
    const caption = createElement("figcaption", {}, createElement("strong", {}, title), this.legend);
    this.node = createElement("figure", { className: "chart" }, caption, this.svg, this.tooltip);
    this.svg.onpointermove = this.svg.onpointerdown = (event) => this.showTooltip(event);
    this.svg.onpointerleave = (event) => event.pointerType === "touch" || this.hideTooltip();
  }

  scaleX(value) {
    return CHART.left + ((CHART.right - CHART.left) * (value - this.low)) / (this.high - this.low);
  }

  scaleY(value) {
    return CHART.bottom - (CHART.bottom - CHART.top) * value;
  }

  *createAxes() {
    const { left, right, top, bottom, height } = CHART;
    for (let i = 0; i <= 5; i++) {
      const value = Number((this.low + ((this.high - this.low) * i) / 5).toPrecision(4));
      const [x, y] = [this.scaleX(value), this.scaleY(i / 5)];
      yield createSvgElement("path", { class: i ? "grid" : "axis", d: `M${left} ${y}H${right}M${x} ${top}V${bottom}` });
      yield createSvgElement("text", { x, y: bottom + 18, "text-anchor": "middle" }, value);
      yield createSvgElement("text", { x: left - 8, y: y + 4, "text-anchor": "end" }, i / 5);
    }
    yield createSvgElement("text", { x: (left + right) / 2, y: height - 6, "text-anchor": "middle" }, this.xLabel);
  }

  createPath(points, className) {
    const defined = points.filter(([, y]) => y !== null);
    const steps = defined.map(
      ([x, y], i) => `${i ? "L" : "M"}${this.scaleX(x).toFixed(1)} ${this.scaleY(y).toFixed(1)}`,
    );
    return createSvgElement("path", { class: className, d: steps.join("") });
  }

  createMarkers(points, r) {
    return points.flatMap(([x, y], i) =>
      x === null || y === null
        ? []
        : createSvgElement("circle", { class: this.lines[i].color, cx: this.scaleX(x), cy: this.scaleY(y), r }),
    );
  }

  setBackdrop(curves) {
    this.backdropLayer.replaceChildren(...curves.map((points) => this.createPath(points, "backdrop")));
  }

  setLines(lines) {
    this.lines = lines;
    this.hideTooltip();
    this.lineLayer.replaceChildren(...lines.map(({ points, color }) => this.createPath(points, `line ${color}`)));
    const labeledLines = lines.filter(({ legendText }) => legendText);
    this.legend.replaceChildren(
      ...labeledLines.map(({ color, legendText }) => createElement("span", { className: `model ${color}` }, legendText)),
    );
  }

  // One point for each line.
  setMarkers(points) {
    this.markerLayer.replaceChildren(...this.createMarkers(points, 5));
  }

  showTooltip(event) {
    const box = this.svg.getBoundingClientRect();
    const pointerX = ((event.clientX - box.left) / box.width) * CHART.width;
    const distance = ([x]) => Math.abs(this.scaleX(x) - pointerX);
    if (!this.lines.every(({ points }) => points.length)) return;
    const nearest = this.lines.map(({ points }) => points.reduce((a, b) => (distance(b) < distance(a) ? b : a)));
    const [x] = nearest[0];
    const d = `M${this.scaleX(x)} ${CHART.top}V${CHART.bottom}`;
    const cursorLine = createSvgElement("path", { class: "cursor", d });
    this.cursor.replaceChildren(cursorLine, ...this.createMarkers(nearest, 3.5));
    const values = this.lines.map(({ color, name }, i) =>
      createElement("div", { className: `model ${color}` }, `${name ?? this.yLabel} `,
        createElement("strong", {}, formatMetric(nearest[i][1]))),
    );
    this.tooltip.replaceChildren(createElement("div", {}, `${this.xLabel} ${formatMetric(x)}`), ...values);
    const percent = (100 * this.scaleX(x)) / CHART.width;
    this.tooltip.style.inset = percent < 55 ? `22% auto auto ${percent + 3}%` : `22% ${103 - percent}% auto auto`;
    this.tooltip.hidden = false;
  }

  hideTooltip() {
    this.cursor.replaceChildren();
    this.tooltip.hidden = true;
  }
}
