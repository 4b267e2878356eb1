// The map of the bundles and the links between them. Bundles sit on a grid, so that labels never
// overlap at any width, and swap places until linked ones are near each other.

const MAP_BUNDLES = 18;
const MAP_LINKS_PER_BUNDLE = 3;
const MAP_CELL = { width: 122, height: 104 };
// Two bundles are one family when their pairs are, on average, half as strong as a bundle needs.
const FAMILY_STRENGTH = 0.02;

const linkStrengths = new Map(
  records(report.bundles.links).map(({ first, second, strength }) => [`${first} ${second}`, strength]),
);
const linkStrength = (a, b) =>
  linkStrengths.get(`${Math.min(a.place, b.place)} ${Math.max(a.place, b.place)}`) ?? 0;

// The words that most of the bundle's labels share, such as "lunch bag". Null if there are none.
function sharedWords({ items }) {
  const words = (item) => item.label.match(/[\p{L}\p{N}]*\p{L}[\p{L}\p{N}]+/gu) ?? [];
  const isShared = (word) => 2 * items.filter((item) => words(item).includes(word)).length > items.length;
  const lists = report.isTable ? [] : items.map((item) => words(item).filter(isShared));
  return lists.sort((a, b) => b.length - a.length)[0]?.join(" ") || null;
}

const isSameFamily = (a, b) => linkStrength(a, b) >= FAMILY_STRENGTH;

function mapLabel(bundle) {
  const shared = sharedWords(bundle);
  const [commonest, next] = [...bundle.items].sort((a, b) => b.count - a.count);
  if (shared) return [shared, counted(bundle.items.length, "item")];
  const rest = bundle.items.length - 1;
  return [commonest.label, rest === 1 ? `+ ${next.label}` : `+ ${rest} more`];
}

// Each bundle keeps its strongest few links.
function mapLinks(shown) {
  const links = new Map();
  shown.forEach((bundle, a) => {
    const own = shown.map((other, b) => ({ a, b, strength: linkStrength(bundle, other) }));
    own.sort((one, other) => other.strength - one.strength);
    for (const link of own.slice(0, MAP_LINKS_PER_BUNDLE)) {
      if (link.strength > 0) links.set(`${Math.min(a, link.b)} ${Math.max(a, link.b)}`, link);
    }
  });
  return [...links.values()];
}

// The cell of each bundle, as [column, row].
function arrangeMap(count, columns, links) {
  const cells = Array.from({ length: count }, (_, at) => [at % columns, Math.floor(at / columns)]);
  const length = ({ a, b }) => (cells[a][0] - cells[b][0]) ** 2 + (cells[a][1] - cells[b][1]) ** 2;
  const cost = () => links.reduce((sum, link) => sum + Math.sqrt(link.strength) * length(link), 0);
  const swap = (a, b) => ([cells[a], cells[b]] = [cells[b], cells[a]]);
  for (let best = cost(), before = Infinity; best < before; ) {
    before = best;
    for (let a = 0; a < count; a++) {
      for (let b = 0; b < a; b++) {
        swap(a, b);
        if (cost() < best - 1e-9) best = cost();
        else swap(a, b);
      }
    }
  }
  return cells;
}

function drawMap(leading) {
  const others = ranked(bundles, (bundle) => -bundle.place).filter((one) => !leading.includes(one));
  const shown = [...leading, ...others].slice(0, MAP_BUNDLES);
  const map = byId("map");
  map.closest("figure").hidden = shown.length < 2;
  if (shown.length < 2) return put(map);
  const width = map.getBoundingClientRect().width;
  const columns = Math.max(2, Math.min(Math.floor(width / MAP_CELL.width), Math.ceil(Math.sqrt(shown.length))));
  const links = mapLinks(shown);
  const centres = arrangeMap(shown.length, columns, links).map(([column, row]) => [
    ((column + 0.5) * width) / columns,
    28 + row * MAP_CELL.height,
  ]);
  const strongest = Math.max(...links.map((link) => link.strength));
  const largest = Math.max(1, ...shown.map((bundle) => bundle.count));

  // A slight bend keeps a long link from running through the bundles between its ends.
  const paths = links.map(({ a, b, strength }) => {
    const [[x1, y1], [x2, y2]] = [centres[a], centres[b]];
    const bend = `${(x1 + x2) / 2 + (y2 - y1) / 4},${(y1 + y2) / 2 + Math.abs(x2 - x1) / 5}`;
    const thickness = 1 + 4 * Math.sqrt(strength / strongest);
    return svg("path", { d: `M${x1},${y1} Q${bend} ${x2},${y2}`, "stroke-width": thickness });
  });
  const light = (at) => () =>
    paths.forEach((path, link) => path.classList.toggle("lit", [links[link].a, links[link].b].includes(at)));
  const nodes = shown.map((bundle, at) => {
    const [x, y] = centres[at];
    const radius = 10 + 14 * Math.sqrt(bundle.count / largest);
    const line = (text, place) => svg("text", { x, y: y + radius + 11 + 14 * place, class: "name" }, text);
    const lighting = { pointerenter: light(at), focus: light(at), pointerleave: light(), blur: light() };
    return svg(
      "g",
      { ...asButton(() => openBundle(bundle)), ...lighting, class: at < leading.length ? "leading" : "" },
      svg("title", {}, joined(bundle.items)),
      svg("circle", { cx: x, cy: y, r: radius }),
      svg("text", { x, y, class: "place" }, at < leading.length ? String(at + 1) : ""),
      mapLabel(bundle).map(line),
    );
  });
  const height = Math.ceil(shown.length / columns) * MAP_CELL.height - 14;
  fill(map, { height, viewBox: `0 0 ${width} ${height}` }, []);
  put(map, paths, nodes);
  for (const text of map.querySelectorAll(".name")) fitLabel(text, width / columns - 8);
}
