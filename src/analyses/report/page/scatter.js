// Rules by support (on a logarithmic axis) and confidence, coloured by lift. It is a canvas, since
// there can be tens of thousands.

const LIFT_SHADES = 5;

const [leastLift, mostLift] = rules.reduce(
  ([least, most], { lift }) => [Math.min(least, lift), Math.max(most, lift)],
  [Infinity, 1],
);
// The lifts at which each next shade begins.
const liftSteps = [
  ...new Set(
    Array.from({ length: LIFT_SHADES - 1 }, (_, step) =>
      Number((leastLift * (mostLift / leastLift) ** ((step + 1) / LIFT_SHADES)).toPrecision(2)),
    ),
  ),
];
const liftShade = (lift) => `--lift-${liftSteps.filter((step) => lift >= step).length}`;

// The axes are those of all the rules, so that filtering moves no dot.
const [leastSupport, mostSupport] = rules.reduce(
  ([least, most], { support }) => [Math.min(least, support / 1.15), Math.max(most, support * 1.15)],
  [1, 0],
);
const leastConfidence = Math.min(0.9, Math.floor(report.rules.minConfidence * 10) / 10);
const mostConfidence = rules.reduce(
  (most, { confidence }) => Math.max(most, Math.ceil(confidence * 10) / 10),
  leastConfidence + 0.1,
);

const scatter = { shown: [], selected: undefined, dots: undefined };

function scatterScales() {
  const { clientWidth: width, clientHeight: height } = byId("scatter");
  const [left, right, top, bottom] = [58, width - 12, 10, height - 42];
  const across = (support) =>
    Math.log(support / leastSupport) / Math.log(mostSupport / leastSupport);
  const up = (confidence) => (confidence - leastConfidence) / (mostConfidence - leastConfidence);
  return {
    width,
    height,
    left,
    right,
    top,
    bottom,
    x: (support) => left + (right - left) * across(support),
    y: (confidence) => bottom - (bottom - top) * up(confidence),
  };
}

// Round supports, the roundest first, for as long as their labels have room.
function supportTicks(x) {
  const ticks = [];
  for (const digit of [1, 5, 2, 3, 7, 4, 6, 8, 9, 1.5, 2.5]) {
    for (let power = 0; power > -11; power--) {
      const tick = digit * 10 ** power;
      const inside = tick >= leastSupport && tick <= Math.min(1, mostSupport);
      if (inside && ticks.every((other) => Math.abs(x(other) - x(tick)) > 52)) ticks.push(tick);
    }
  }
  return ticks;
}

function drawAxes(pen, { x, y, left, right, top, bottom, height }, colour) {
  const gridLine = (...box) => {
    pen.fillStyle = colour("--line");
    pen.fillRect(...box.map(Math.round));
    pen.fillStyle = colour("--quiet");
  };
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  pen.textAlign = "right";
  for (
    let tenths = Math.round(leastConfidence * 10);
    tenths <= mostConfidence * 10 + 0.01;
    tenths++
  ) {
    gridLine(left, y(tenths / 10), right - left, 1);
    pen.fillText(`${tenths * 10}%`, left - 7, y(tenths / 10));
  }
  pen.textAlign = "center";
  for (const tick of supportTicks(x)) {
    gridLine(x(tick), top, 1, bottom - top);
    pen.fillText(percent(tick), x(tick), bottom + 14);
  }
  pen.fillText("Support", (left + right) / 2, height - 8);
  pen.save();
  pen.rotate(-Math.PI / 2);
  pen.fillText("Confidence", -(top + bottom) / 2, 7);
  pen.restore();
}

function drawScatter() {
  const canvas = byId("scatter");
  const scales = scatterScales();
  if (scales.width === 0) return;
  canvas.width = scales.width * devicePixelRatio;
  canvas.height = scales.height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const colour = (name) => style.getPropertyValue(name);
  drawAxes(pen, scales, colour);
  const radius = scatter.shown.length > 2000 ? 2 : scatter.shown.length > 100 ? 3 : 4.5;
  pen.globalAlpha = 0.85;
  for (const rule of [...scatter.shown].sort((a, b) => a.lift - b.lift)) {
    pen.fillStyle = colour(liftShade(rule.lift));
    pen.beginPath();
    pen.arc(scales.x(rule.support), scales.y(rule.confidence), radius, 0, 2 * Math.PI);
    pen.fill();
  }
  pen.globalAlpha = 1;
  pen.strokeStyle = colour("--ink");
  pen.lineWidth = 2;
  scatter.dots = pen.getImageData(0, 0, canvas.width, canvas.height);
  selectDot(scatter.selected);
}

function selectDot(rule) {
  scatter.selected = rule;
  put(
    byId("scatter-readout"),
    rule
      ? [ruleChips(rule), " ", html("span", { class: "predicts" }, describeRule(rule))]
      : html("span", { class: "note" }, "Point at a dot, or use the arrow keys, to read its rule."),
  );
  if (!scatter.dots) return;
  const pen = byId("scatter").getContext("2d");
  pen.putImageData(scatter.dots, 0, 0);
  if (!rule) return;
  const { x, y } = scatterScales();
  pen.beginPath();
  pen.arc(x(rule.support), y(rule.confidence), 7, 0, 2 * Math.PI);
  pen.stroke();
}

function pointAtDot({ offsetX, offsetY }) {
  const { x, y } = scatterScales();
  let [nearest, reach] = [scatter.selected, 20];
  for (const rule of scatter.shown) {
    const distance = Math.hypot(x(rule.support) - offsetX, y(rule.confidence) - offsetY);
    if (distance < reach) [nearest, reach] = [rule, distance];
  }
  if (nearest !== scatter.selected) selectDot(nearest);
}

function stepThroughDots(event) {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  selectDot(scatter.shown[scatter.shown.indexOf(scatter.selected) + step] ?? scatter.selected);
}

function plotRules(shown) {
  Object.assign(scatter, { shown, selected: undefined });
  drawScatter();
}

function startScatter() {
  const canvas = byId("scatter");
  canvas.getContext("2d", { willReadFrequently: true });
  fill(canvas, { pointermove: pointAtDot, pointerdown: pointAtDot, keydown: stepThroughDots }, []);
  const key = (lift, text) =>
    html(
      "span",
      {},
      html("span", { class: "swatch", style: `background: var(${liftShade(lift)})` }),
      text,
    );
  const keys = liftSteps.map((step, place) =>
    key(step, place + 1 < liftSteps.length ? `${step}–${liftSteps[place + 1]}` : `${step} or more`),
  );
  put(byId("scatter-legend"), "Lift:", key(0, `under ${liftSteps[0]}`), keys);
}
