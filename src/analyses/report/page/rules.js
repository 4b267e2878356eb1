// The table of rules, and the filters that it shares with the scatter plot and the graph.

const collator = new Intl.Collator("en", { numeric: true });
const byLabels = (side) => {
  const text = (rule) => (rule[`${side}Text`] ??= rule[side].map((item) => item.label).join(" "));
  return (a, b) => collator.compare(text(a), text(b));
};
const byNumber = (name) => (a, b) => a[name] - b[name];

const RULE_COLUMNS = [
  { name: "If", compare: byLabels("body"), cell: (rule) => chips(rule.body), words: true },
  { name: "Then", compare: byLabels("head"), cell: (rule) => chips(rule.head), words: true },
  {
    name: report.isTable ? "Rows" : "Baskets",
    compare: byNumber("count"),
    cell: (rule) => whole(rule.count),
  },
  { name: "Support", compare: byNumber("support"), cell: (rule) => percent(rule.support) },
  { name: "Confidence", compare: byNumber("confidence"), cell: (rule) => percent(rule.confidence) },
  { name: "Lift", compare: byNumber("lift"), cell: (rule) => times(rule.lift) },
  {
    name: "Evidence",
    compare: (a, b) => a.strong - b.strong || b.place - a.place,
    cell: (rule) => (rule.strong ? "strong" : "weak"),
  },
  report.hasValues && { name: "Value", compare: byNumber("value"), cell: (rule) => money(rule.value) },
  report.checkBaskets !== null && {
    name: "Check",
    compare: byNumber("check_confidence"),
    cell: (rule) => [rule.check_confidence === null ? "" : percent(rule.check_confidence), " ", checkBadge(rule)],
  },
].filter(Boolean);
const order = { column: RULE_COLUMNS.find(({ name }) => name === "Evidence"), falling: true };

function describeRules(shown, matching) {
  let text = `Showing ${whole(shown)} of ${counted(matching, "rule")}`;
  text += matching < rules.length ? " that match." : ".";
  if (rules.length < report.rules.found) {
    text += ` This page holds only the ${whole(rules.length)} strongest of ${whole(report.rules.found)} found.`;
  }
  return text;
}

const listRules = paged({
  name: "rule",
  container: byId("rule-table").tBodies[0],
  pageSize: 15,
  render: (rule) => tableRow(RULE_COLUMNS, rule),
  describe: describeRules,
});

function matchingRules() {
  const matches = searchFor(byId("rule-search").value);
  const item = itemsByNumber.get(Number.parseInt(byId("rule-item").value));
  const side = byId("rule-side").value || "items";
  const strongOnly = byId("rule-sure").checked;
  const isWanted = (rule) =>
    (item ? rule[side].includes(item) && matches(rule.items) : matches(rule[side])) &&
    (rule.strong || !strongOnly);
  const sign = order.falling ? -1 : 1;
  return rules.filter(isWanted).sort((a, b) => sign * order.column.compare(a, b));
}

function updateRules(including) {
  const shown = matchingRules();
  [...byId("rule-table").tHead.rows[0].cells].forEach((cell, place) => {
    if (RULE_COLUMNS[place] !== order.column) cell.removeAttribute("aria-sort");
    else cell.setAttribute("aria-sort", order.falling ? "descending" : "ascending");
  });
  listRules(shown);
  plotRules(shown);
  drawGraph(shown);
  if (including) selectDot(including);
}

function setFilters({ search = "", item = "", side = "" }) {
  byId("rule-search").value = search;
  byId("rule-item").value = item;
  byId("rule-side").value = side;
  byId("rule-sure").checked = false;
}

function filterByItem(item, side, selected) {
  setFilters({ item: item.number, side });
  updateRules(selected);
  byId("rule-item").focus();
}

function openRule(rule) {
  filterByItem(rule.head[0], "head", rule);
  byId("rule-explorer").scrollIntoView();
}

function ruleHeading(column) {
  const click = () => {
    order.falling = column === order.column ? !order.falling : !column.words;
    order.column = column;
    updateRules();
  };
  const button = html("button", { type: "button", class: "plain", click }, column.name);
  return html("th", { scope: "col", class: columnClass(column) }, button);
}

function itemChoices() {
  const uses = new Map();
  for (const rule of rules) rule.items.forEach((item) => uses.set(item, (uses.get(item) ?? 0) + 1));
  return [...uses]
    .sort(([a], [b]) => collator.compare(a.label, b.label))
    .map(([item, count]) =>
      html("option", { value: item.number }, `${item.label} (${whole(count)})`),
    );
}

const LEFT_OUT = {
  redundant: "do no better than a shorter rule",
  insignificant: "could be chance",
  covered: "could be chance or that repeat better rules",
};

function showRules() {
  const { found, minConfidence, minCount, prune } = report.rules;
  const floor =
    minConfidence > 0 ? ` and right at least ${percent(minConfidence)} of the time` : "";
  byId("rules-intro").textContent =
    `A rule says that ${noun}s with some items tend to hold another. ` +
    `${found ? counted(found, "rule") : "No rule"} ${found > 1 ? "are" : "is"} seen in at least ` +
    `${counted(minCount, noun)}${floor}, not counting any that ${LEFT_OUT[prune]}.` +
    (rules.length < found ? ` Only the ${whole(rules.length)} strongest are on this page.` : "");
  if (found === 0 && !listsUntestedRules) byId("rules-intro").textContent = "No rule beats chance.";
  byId("rule-explorer").hidden = rules.length === 0;
  if (rules.length === 0) return;

  put(byId("rule-table").tHead.rows[0], RULE_COLUMNS.map(ruleHeading));
  put(byId("rule-item"), html("option", { value: "" }, "any item"), itemChoices());
  byId("rule-search")
    .closest(".controls")
    .addEventListener("input", () => updateRules());
  byId("rule-reset").addEventListener("click", () => {
    setFilters({});
    updateRules();
  });
  byId("rule-sure").closest("label").hidden = !listsUntestedRules;
  byId("evidence-note").hidden = !listsUntestedRules;
  const fields = {
    if: (rule) => joined(rule.body),
    then: (rule) => joined(rule.head),
    ...fieldsNamed("count", "support", "confidence", "lift", "new_count", "value"),
    evidence: (rule) => (rule.strong ? "strong" : "weak"),
    ...fieldsNamed("check_count", "check_confidence", "check_result"),
  };
  addSaveButton("rule", saveButton("rules", () => csvRows(matchingRules(), fields)));
  startScatter();
  updateRules();
  new ResizeObserver(() => {
    drawScatter();
    drawGraph(scatter.shown);
  }).observe(byId("scatter"));
}
