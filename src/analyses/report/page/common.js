// The data, and what every section uses to show it. Labels reach the page only as text nodes.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("report-data").textContent);
const noun = report.isTable ? "row" : "basket";

const itemsByNumber = new Map(
  report.dictionary.map(([number, label, count]) => [
    number,
    { number, label, count, folded: label.toLowerCase() },
  ]),
);
const lookUp = (numbers) => numbers.map((number) => itemsByNumber.get(number));

const records = ({ columns, rows }) =>
  rows.map((row) => Object.fromEntries(columns.map((name, place) => [name, row[place]])));

const bundles = records(report.bundles.list).map((one) => ({ ...one, items: lookUp(one.items) }));
const bundleOf = new Map(bundles.flatMap((bundle) => bundle.items.map((item) => [item, bundle])));

const dependences = records(report.dependences.list).map((set) => ({
  ...set,
  items: lookUp(set.items),
  byChance: set.by_chance,
}));

// Strongest first, by chi-squared. Where only tested rules are listed, all are strong.
const rules = records(report.rules.list).map((rule, place) => {
  const [body, head] = [lookUp(rule.if), lookUp(rule.then)];
  const expected = (rule.if_count * head[0].count) / report.baskets;
  return {
    ...rule,
    body,
    head,
    items: [...body, ...head],
    bodyCount: rule.if_count,
    strong: rule.strong !== 0,
    place,
    support: rule.count / report.baskets,
    confidence: rule.count / rule.if_count,
    lift: rule.count / expected,
    byChance: rule.expected ?? expected,
  };
});
const listsUntestedRules = report.rules.prune === "redundant";

// Building elements

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity));
  return element;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(byId("graph").namespaceURI, tag), attributes, children);
const put = (element, ...children) => element.replaceChildren(...children.flat(Infinity));

const chip = (item) => html("bdi", { class: "item" }, item.label);
const chips = (items, between = " + ") =>
  items.map((item, place) => (place ? [between, chip(item)] : chip(item)));
const ruleChips = (rule) => [chips(rule.body), " → ", chips(rule.head)];
const figure = (text) => html("span", { class: "figure" }, text);
const numberCell = (text) => html("td", { class: "number" }, text);
const bar = (share, kind = "") =>
  html("span", { class: `bar ${kind}`, style: `width: max(${share ? 1 : 0}px, ${100 * share}%)` });

const columnClass = (column) => (column.words ? undefined : "number");
const tableRow = (columns, entry) =>
  html(
    "tr",
    {},
    columns.map((column) => html("td", { class: columnClass(column) }, column.cell(entry))),
  );

// The attributes that make a shape in a chart work as a button.
function asButton(click) {
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    click();
  };
  return { role: "button", tabindex: 0, click, keydown };
}

// Shortens a label that is too wide. Its title keeps the whole.
function fitLabel(text, width) {
  const letters = [...text.firstChild.data];
  let kept = Math.min(letters.length, 80);
  while (kept > 1 && text.getComputedTextLength() > width) {
    text.firstChild.data = `${letters.slice(0, --kept).join("")}…`;
  }
}

// Numbers

const wholeFormat = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const twoDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });
const whole = (value) => wholeFormat.format(value);
const wholeOrOpen = (value) => (value === null ? "not known" : whole(value));
const money = (value) => (Math.abs(value) >= 100 ? whole(value) : value.toFixed(2));
const rounded = (value) => (value >= 10 ? whole(value) : twoDigits.format(value));
const counted = (count, word) => `${whole(count)} ${word}${Number(count) === 1 ? "" : "s"}`;

// Only "always" may read 100%, and only "no effect" 1×.
const percent = (share) => (share < 1 && share >= 0.995 ? ">99%" : `${rounded(100 * share)}%`);
function times(ratio) {
  if (ratio >= 100 || ratio < 0.1) return `${rounded(ratio)}×`;
  return `${ratio.toFixed(ratio < 1.2 ? 2 : 1)}×`;
}

// Lists

// Whether each word of the query is in some item's label.
function searchFor(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (items) => words.every((word) => items.some((item) => item.folded.includes(word)));
}

const addSaveButton = (name, button) => byId(`${name}-more`).after(button);

// Shows a list a page at a time, above the elements `${name}-status` and `${name}-more`. Returns
// the function that sets the list.
function paged({ name, container, pageSize, render, describe }) {
  let list = [];
  function showMore(count) {
    const start = container.children.length;
    container.append(...list.slice(start, start + count).map(render));
    const shown = container.children.length;
    byId(`${name}-status`).textContent = describe(shown, list.length);
    byId(`${name}-more`).hidden = shown === list.length;
  }
  byId(`${name}-more`).addEventListener("click", () => {
    const start = container.children.length;
    showMore(Math.max(pageSize, start));
    // The button may be gone, so the keyboard carries on from the first new entry.
    const first = container.children[start];
    const target = first.querySelector("summary, button") ?? fill(first, { tabindex: -1 }, []);
    target.focus({ preventScroll: true });
  });
  return (entries, atLeast = 0) => {
    list = entries;
    put(container);
    showMore(Math.max(pageSize, atLeast));
  };
}
