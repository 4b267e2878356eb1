// How far each representation condenses the frequent sets. Counts arrive as decimal text, since
// they can pass 2^53.

const SUMMARY_MEANINGS = {
  "frequent sets": "Every combination, with nothing left out.",
  "non-derivable itemsets": "Those whose count cannot be worked out from their parts. The default.",
  "closed sets": "Those that lose a match when any item is added.",
  "free sets": "Those in which no item follows from the others, plus rare ones to mark the edge.",
  "disjunction-free sets": "Those in which no “this or that” follows from the others.",
  "disjunction-free generators": "The same, with rare ones to mark the edge.",
  "generalized disjunction-free sets": "Those in which no “one of these” follows from the others.",
  "generalized disjunction-free generators": "The same, with rare ones to mark the edge.",
  "maximal sets": "Only the largest combinations. The counts of the rest are lost.",
};

const brief = new Intl.NumberFormat("en-US", { notation: "compact" });

function summaryRow(summary, sizes, everything, busiest) {
  const sizeCell = (size) => {
    const text = summary.bySize[size] ?? "0";
    const count = Number(text);
    if (summary.bound !== null && size > summary.bound)
      return html("td", { class: "by-size beyond" });
    if (count === 0) return html("td", { class: "by-size" });
    const tint = `color-mix(in srgb, var(--together) ${4 + 36 * Math.sqrt(count / busiest)}%, transparent)`;
    const attributes = {
      class: "by-size",
      style: `background: ${tint}`,
      title: whole(BigInt(text)),
    };
    return html("td", attributes, brief.format(count));
  };
  const share = Number(summary.total) / everything;
  return html(
    "tr",
    {},
    html(
      "th",
      { scope: "row", title: summary.options },
      html("b", {}, summary.name[0].toUpperCase() + summary.name.slice(1)),
      html("span", { class: "note" }, SUMMARY_MEANINGS[summary.name] ?? ""),
    ),
    numberCell(whole(BigInt(summary.total))),
    numberCell(share > 2 ? times(share) : percent(share)),
    numberCell(summary.bound === null ? "none" : whole(summary.bound)),
    sizes.map(sizeCell),
  );
}

function describeSummaries([all, ...others]) {
  const [smallest] = others
    .filter((summary) => summary.lossless)
    .sort((a, b) => Number(a.total) - Number(b.total));
  const outcome =
    Number(smallest.total) > 0.9 * Number(all.total)
      ? "Here few counts follow from the others, as is usual for sparse data: there is little to save."
      : `Here the smallest, ${smallest.name}, needs only ${whole(BigInt(smallest.total))}.`;
  return (
    `Counting single items, there ${all.total === "1" ? "is" : "are"} ` +
    `${counted(BigInt(all.total), "combination")} in at least ${counted(report.minCount, noun)}. ` +
    `A summary stores only some, and works out the exact counts of the rest when asked. ${outcome}`
  );
}

function showSizes() {
  const save = saveButton("summaries", () => shownRows(byId("representation-table")));
  byId("representation-table").parentElement.after(html("p", { class: "status" }, html("span", {}), save));
  const summaries = report.representations;
  const everything = Number(summaries[0].total);
  const table = byId("representation-table");
  if (everything === 0) {
    byId("sizes-intro").textContent =
      "No item reaches the threshold, so there is nothing to store.";
    table.parentElement.hidden = true;
    table.parentElement.nextElementSibling.hidden = true;
    return;
  }
  byId("sizes-intro").textContent = describeSummaries(summaries);
  const largest = Math.max(
    ...summaries.map(({ bySize }) => bySize.findLastIndex((count) => count !== "0")),
  );
  const sizes = Array.from({ length: largest }, (_, place) => place + 1);
  const busiest = Math.max(...summaries.flatMap(({ bySize }) => bySize.map(Number)));
  const heading = (text, kind) => html("th", { scope: "col", rowspan: 2, class: kind }, text);
  const headings = [
    heading("Summary"),
    ["Stored", "Relative size", "Size limit"].map((text) => heading(text, "number")),
  ];
  const span = html(
    "th",
    { scope: "colgroup", colspan: largest, class: "by-size" },
    "Stored, by number of items",
  );
  put(
    table,
    html(
      "thead",
      {},
      html("tr", {}, headings, span),
      html(
        "tr",
        {},
        sizes.map((size) => html("th", { scope: "col", class: "by-size" }, whole(size))),
      ),
    ),
    html(
      "tbody",
      {},
      summaries.map((summary) => summaryRow(summary, sizes, everything, busiest)),
    ),
  );
  byId("not-counted").hidden = report.seesInfrequent;
  byId("hatching").hidden = !table.querySelector(".beyond");
}
