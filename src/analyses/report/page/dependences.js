// The list of dependences. Each opens to its contingency table and its deduction bounds.

const oneDecimal = new Intl.NumberFormat("en-US", {
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
});

// Bit j of a cell's position says that item j is absent.
function contingencyTable({ items, cells, expected_cells: expectedCells }) {
  if (cells.length === 0) {
    return html("p", { class: "note" }, "Too many cells to show here: tallyset table lists them.");
  }
  // Each line has its own scale, since the cell without any of the items dwarfs the others.
  const bars = (count, expected) => {
    const scale = Math.max(count, expected) || 1;
    return html(
      "div",
      { class: "bar-pair" },
      bar(count / scale),
      bar(expected / scale, "expected"),
    );
  };
  const departures = cells.map((count, cell) => {
    const expected = expectedCells[cell];
    return expected > 0 ? (count - expected) ** 2 / expected : 0;
  });
  const largest = departures.indexOf(Math.max(...departures));
  const row = (count, cell) =>
    html(
      "tr",
      { class: cell === largest ? "largest" : undefined },
      items.map((_, place) => html("td", {}, (cell >> place) & 1 ? "no" : "yes")),
      numberCell(whole(count)),
      numberCell(oneDecimal.format(expectedCells[cell])),
      html("td", { class: "bar-cell" }, bars(count, expectedCells[cell])),
    );
  const heading = html(
    "tr",
    {},
    items.map((item) => html("th", { scope: "col" }, html("bdi", {}, item.label))),
    html("th", { scope: "col", class: "number" }, figure("Observed")),
    html("th", { scope: "col", class: "number" }, "Expected"),
    html("td", { class: "bar-cell" }),
  );
  const table = html("table", {}, html("thead", {}, heading), html("tbody", {}, cells.map(row)));
  return [html("div", { class: "scroll" }, table), saveButton("cells", () => shownRows(table))];
}

function boundsChart({ count, estimate, lower, upper }) {
  const place = (value) => (upper > lower ? (100 * (value - lower)) / (upper - lower) : 50);
  const pin = (value, kind) =>
    html("span", { class: `pin ${kind}`, style: `left: ${place(value)}%` });
  // Shifting a label by its own place keeps it inside the chart at both ends.
  const label = (value, kind, text) =>
    html(
      "span",
      { class: kind, style: `left: ${place(value)}%; translate: -${place(value)}%` },
      text,
    );
  return html(
    "div",
    { class: "range" },
    html("span", { class: "end", style: "left: 0" }, `at least ${whole(lower)}`),
    html("span", { class: "end", style: "right: 0" }, `at most ${whole(upper)}`),
    pin(estimate, "estimate"),
    pin(count, ""),
    label(count, "above figure", `observed ${whole(count)}`),
    label(estimate, "below", `neutral guess ${rounded(estimate)}`),
  );
}

function dependenceDetails(set) {
  const note = (text) => html("p", { class: "note" }, text);
  const parts =
    set.items.length === 2 ? "each item's own count" : "the smaller combinations' counts";
  const chance = set.log10_p < -6 ? "below one in a million" : twoDigits.format(10 ** set.log10_p);
  return html(
    "div",
    { class: "pair opened" },
    html(
      "div",
      {},
      html("h3", {}, `Every ${noun}, by which of these items it holds`),
      contingencyTable(set),
      note(
        "“Expected”, in grey, is what independent items would give. The bold line is furthest off.",
      ),
      set.expected_for_size > 0
        ? note(
            `Large ${noun}s hold more of everything. Allowing for that, unrelated items would all ` +
              `meet in ${rounded(set.expected_for_size)}.`,
          )
        : [],
    ),
    html(
      "div",
      {},
      html("h3", {}, "How often they could have met"),
      boundsChart(set),
      note(
        `From ${parts} alone, the answer has to lie in this range, the deduction bounds. ` +
          "The neutral guess assumes nothing more (maximum entropy).",
      ),
      note(
        `Chi-squared, the size of the whole departure, is ${rounded(set.chi2)}; its p-value is ${chance}.`,
      ),
    ),
  );
}

function verdict({ direction, count, byChance }) {
  if (direction === "mixed") return "as a group";
  return count === 0 ? "never" : `${times(count / byChance)} chance`;
}

function dependenceEntry(set) {
  const counts = `${counted(set.count, noun)}; by chance ${rounded(set.byChance)}`;
  const summary = html(
    "summary",
    {},
    html("span", {}, chips(set.items), valueBadge(set), checkBadge(set)),
    html("span", { class: "note" }, set.direction === "mixed" ? "open to see how" : counts),
    figure(verdict(set)),
  );
  const entry = html("details", { class: set.direction }, summary);
  entry.addEventListener("toggle", () => entry.append(dependenceDetails(set)), { once: true });
  return entry;
}

function describeDependences(shown, matching) {
  const { found, mostOfAKind, tested, border, explainedBySize } = report.dependences;
  const bySize = explainedBySize ? ` ${whole(explainedBySize)} more are explained by ${noun} size.` : "";
  if (found === 0) return `None among the ${counted(tested, "combination")} tested.${bySize.replace(" more", "")}`;
  let text = `Showing ${whole(shown)} of ${whole(matching)}`;
  text += matching < dependences.length ? " that match." : ".";
  if (dependences.length < found) {
    text += ` Of ${whole(found)} found, this page holds only the strongest ${mostOfAKind} of each kind.`;
  }
  text += " A combination is left out when a part of it is already dependent.";
  if (!border) text += ` Those in fewer than ${counted(report.minCount, noun)} were not tested.`;
  return text + bySize;
}

const listDependences = paged({
  name: "dependence",
  container: byId("dependence-list"),
  pageSize: 10,
  render: dependenceEntry,
  describe: describeDependences,
});

function matchingDependences() {
  const matches = searchFor(byId("dependence-search").value);
  const direction = byId("dependence-direction").value;
  return dependences.filter(
    (set) => matches(set.items) && (!direction || set.direction === direction),
  );
}

function openDependence(set) {
  byId("dependence-search").value = "";
  byId("dependence-direction").value = set.direction;
  const list = matchingDependences();
  const place = list.indexOf(set);
  listDependences(list, place + 1);
  const entry = byId("dependence-list").children[place];
  entry.open = true;
  entry.firstChild.focus({ preventScroll: true });
  entry.scrollIntoView();
}

function showDependences() {
  const update = () => listDependences(matchingDependences());
  byId("dependence-controls").addEventListener("input", update);
  const fields = {
    items: (set) => joined(set.items),
    ...fieldsNamed("direction", "count", "expected", "expected_for_size", "chi2", "value"),
    ...fieldsNamed("check_count", "check_expected", "check_result"),
  };
  const save = saveButton("dependences", () => csvRows(matchingDependences(), fields));
  if (dependences.length > 0) addSaveButton("dependence", save);
  byId("dependence-intro").hidden = dependences.length === 0;
  byId("dependence-controls").hidden = dependences.length === 0;
  update();
}
