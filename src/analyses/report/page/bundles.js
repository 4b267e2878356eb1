// The table of all bundles.

const BUNDLE_COLUMNS = [
  { name: "Items", cell: (bundle) => chips(bundle.items, " "), words: true },
  { name: "Two or more", cell: (bundle) => wholeOrOpen(bundle.count) },
  { name: "All", cell: (bundle) => wholeOrOpen(bundle.all) },
  { name: "Pairs against chance", cell: (bundle) => times(bundle.pair_lift) },
  ...(report.hasValues ? [{ name: "Value", cell: (bundle) => money(bundle.value) }] : []),
  ...(report.checkBaskets === null ? [] : [{ name: "Check", cell: checkBadge }]),
];

function describeBundles(shown, matching) {
  const { found } = report.bundles;
  let text = `Showing ${whole(shown)} of ${counted(matching, "bundle")}`;
  text += matching < bundles.length ? " that match." : ".";
  if (bundles.length < found) text += ` This page holds only the best of ${whole(found)} found.`;
  return text;
}

const listBundles = paged({
  name: "bundle",
  container: byId("bundle-table").tBodies[0],
  pageSize: 10,
  render: (bundle) => tableRow(BUNDLE_COLUMNS, bundle),
  describe: describeBundles,
});

function matchingBundles() {
  const matches = searchFor(byId("bundle-search").value);
  return ranked(bundles, (bundle) => -bundle.place).filter((bundle) => matches(bundle.items));
}

function openBundle(bundle) {
  byId("bundle-search").value = "";
  const list = matchingBundles();
  listBundles(list, list.indexOf(bundle) + 1);
  const row = byId("bundle-table").tBodies[0].rows[list.indexOf(bundle)];
  fill(row, { tabindex: -1, class: "largest" }, []).focus({ preventScroll: true });
  row.scrollIntoView({ block: "center" });
}

function showBundles() {
  byId("bundles").hidden = bundles.length === 0;
  document.querySelector('nav [href="#bundles"]').hidden = bundles.length === 0;
  byId("bundles-threshold").textContent = counted(report.bundles.minCount, noun);
  const heading = (column) => html("th", { scope: "col", class: columnClass(column) }, column.name);
  put(byId("bundle-table").tHead.rows[0], BUNDLE_COLUMNS.map(heading));
  const fields = {
    items: (bundle) => joined(bundle.items),
    ...fieldsNamed("count", "expected", "expected_for_size", "all", "pair_lift", "value"),
    ...fieldsNamed("check_count", "check_expected", "check_result"),
  };
  addSaveButton("bundle", saveButton("bundles", () => csvRows(matchingBundles(), fields)));
  const update = () => listBundles(matchingBundles());
  byId("bundle-search").addEventListener("input", update);
  byId("findings-order").addEventListener("input", update);
  update();
}
