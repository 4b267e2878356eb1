// What was read: totals, the most frequent items, and basket sizes.

const SIZE_BARS = 15;

const barRow = (heading, count, largest) =>
  html(
    "tr",
    {},
    html("th", { scope: "row" }, heading),
    html("td", { class: "bar-cell" }, bar(count / largest)),
    numberCell(whole(count)),
    numberCell(percent(count / report.baskets)),
  );

// Ranges of equal width up to the size that 97% of baskets stay within, and one for all the rest.
function sizeRanges(sizes) {
  const [smallest, largest] = [sizes[0][0], sizes.at(-1)[0]];
  let seen = 0;
  const [usual] = sizes.find(([, count]) => (seen += count) >= 0.97 * report.baskets);
  const width = Math.ceil((usual - smallest + 1) / SIZE_BARS);
  const length = Math.min(SIZE_BARS, Math.floor((largest - smallest) / width) + 1);
  return Array.from({ length }, (_, place) => {
    const from = smallest + place * width;
    const to = place === length - 1 ? largest : from + width - 1;
    const count = sizes.reduce((sum, [size, n]) => sum + (size >= from && size <= to ? n : 0), 0);
    return { name: from === to ? whole(from) : `${whole(from)}–${whole(to)}`, count };
  });
}

function showBasketSizes() {
  const sizes = report.basketSizes;
  if (!sizes) byId("size-note").textContent = `An index does not keep the ${noun}s' sizes.`;
  if (!sizes?.length) return;
  const ranges = sizeRanges(sizes);
  const largest = Math.max(...ranges.map(({ count }) => count));
  put(
    byId("size-table").tBodies[0],
    ranges.map(({ name, count }) => barRow(name, count, largest)),
  );
  byId("size-note").after(saveButton("sizes", () => [["items", `${noun}s`], ...sizes]));
  byId("size-note").textContent =
    sizes.length === 1
      ? `Every ${noun} has ${counted(sizes[0][0], "item")}.`
      : `How many ${noun}s have each number of different items.`;
}

function showData() {
  const facts = [
    [`${noun}s`, whole(report.baskets)],
    ["different items", whole(report.items)],
    [
      `items per ${noun}, on average`,
      oneDecimal.format(report.occurrences / (report.baskets || 1)),
    ],
    [`items in at least ${counted(report.minCount, noun)}`, whole(report.frequentItems)],
  ];
  put(
    byId("facts"),
    facts.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))),
  );
  put(
    byId("notes"),
    report.notes.map((note) => html("li", {}, note)),
  );

  const items = lookUp(report.commonItems);
  paged({
    name: "item",
    container: byId("item-table").tBodies[0],
    pageSize: SIZE_BARS,
    render: (item) => barRow(html("bdi", {}, item.label), item.count, items[0].count),
    describe: (shown) =>
      `The top ${whole(shown)} of ${whole(report.items)}, with the ${noun}s that hold each.`,
  })(items);
  const itemRows = () => [["item", "count"], ...items.map(({ label, count }) => [label, count])];
  addSaveButton("item", saveButton("items", itemRows));
  showBasketSizes();
}
