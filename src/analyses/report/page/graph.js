// The top rules as a graph in three columns: "if" items, a dot for each rule, and "then" items.
// Columns keep labels from ever overlapping, at any width.

const GRAPH_RULES = 12;
const GRAPH_RULES_PER_HEAD = 3;
const GRAPH_LINES = 20;
const GRAPH_HEIGHT = 400;

const distinct = (list, side) => [...new Set(list.flatMap((rule) => rule[side]))];

// Unless all lead to the same item, no one item may take up the graph.
function leadingForGraph(shown) {
  const share = distinct(shown, "head").length > 1 ? GRAPH_RULES_PER_HEAD : GRAPH_RULES;
  const top = [];
  for (const rule of shown) {
    if (top.length === GRAPH_RULES) break;
    if (top.filter((other) => other.head[0] === rule.head[0]).length < share) top.push(rule);
  }
  while (top.length > 1 && distinct(top, "body").length > GRAPH_LINES) top.pop();
  return top;
}

// Rules are grouped by their head, and each "if" item sits at the mean place of its rules, which
// leaves few crossings.
function arrangeGraph(top) {
  const heads = distinct(top, "head");
  const dots = heads.flatMap((head) => top.filter((rule) => rule.head[0] === head));
  const meanPlace = (item) => {
    const places = dots.flatMap((rule, place) => (rule.body.includes(item) ? [place] : []));
    return places.reduce((sum, place) => sum + place) / places.length;
  };
  return {
    heads,
    dots,
    bodies: distinct(dots, "body").sort((a, b) => meanPlace(a) - meanPlace(b)),
  };
}

function drawGraph(shown) {
  const graph = byId("graph");
  const { heads, dots, bodies } = arrangeGraph(leadingForGraph(shown));
  const width = graph.getBoundingClientRect().width;
  const height = Math.min(GRAPH_HEIGHT, 40 + 44 * Math.max(dots.length, bodies.length));
  const [left, middle, right] = [0.35 * width, 0.53 * width, 0.65 * width];
  const y = (column, entry) => 22 + ((height - 22) * (column.indexOf(entry) + 0.5)) / column.length;
  const curve = (x1, y1, x2, y2) =>
    svg("path", { d: `M${x1},${y1} C${(x1 + x2) / 2},${y1} ${(x1 + x2) / 2},${y2} ${x2},${y2}` });

  const light = (isLit) => () =>
    groups.forEach((group, place) => group.classList.toggle("lit", isLit(dots[place])));
  const unlight = light(() => false);
  const groups = dots.map((rule) =>
    svg(
      "g",
      {
        pointerenter: light((other) => other === rule),
        pointerleave: unlight,
        pointerover: () => selectDot(rule),
      },
      rule.body.map((item) => curve(left, y(bodies, item), middle, y(dots, rule))),
      curve(middle, y(dots, rule), right, y(heads, rule.head[0])),
      svg("circle", {
        cx: middle,
        cy: y(dots, rule),
        r: 6.5,
        style: `fill: var(${liftShade(rule.lift)})`,
      }),
    ),
  );
  const label = (column, side, position) => (item) => {
    const lit = light((rule) => rule[side].includes(item));
    const lighting = { pointerenter: lit, focus: lit, pointerleave: unlight, blur: unlight };
    const behaviour = { ...asButton(() => filterByItem(item, side)), ...lighting };
    const attributes = { ...position, y: y(column, item), ...behaviour };
    return svg("text", attributes, item.label, svg("title", {}, item.label));
  };
  const [atLeft, atRight] = [{ x: left - 6, "text-anchor": "end" }, { x: right + 6 }];
  const labels = [
    ...bodies.map(label(bodies, "body", atLeft)),
    ...heads.map(label(heads, "head", atRight)),
  ];
  const heading = (position, text) => svg("text", { ...position, y: 9, class: "heading" }, text);

  graph.setAttribute("height", height);
  put(graph, dots.length ? [heading(atLeft, "If"), heading(atRight, "Then"), groups, labels] : []);
  labels.forEach((text) => fitLabel(text, left - 6));
  const perHead = heads.length > 1 ? `, at most ${GRAPH_RULES_PER_HEAD} for each “then” item` : "";
  byId("graph-note").textContent = dots.length
    ? `The top ${counted(dots.length, "rule")} of the table below${perHead}. Choose an item to filter by it.`
    : "No rule matches.";
}
