// The few findings that lead the page. Each opens its place in the lists below.

const LEADING_BUNDLES = 10;
const FINDINGS_PER_CARD = 4;
const RULES_PER_OUTCOME = 5;
const MOST_OUTCOMES = 40;
const NOTABLE_LIFT = 1.1;

// How far a count is from what chance gives, as a Poisson deviance. It grows with both the number
// of baskets and the size of the effect, so "99% against 97%" does not lead however sure it is.
const departure = ({ count, byChance }) =>
  (count > 0 ? count * Math.log(count / byChance) : 0) - (count - byChance);

const isMissingValue = (item) => report.isTable && /=(\?|n\/?a|nan|null|unknown)$/.test(item.folded);

// Best first, by `strength` or by value. A finding about a missing value comes after the others.
function ranked(findings, strength) {
  const score = byId("findings-order").value === "value" ? (one) => one.value : strength;
  const late = (one) => one.items.some(isMissingValue);
  return [...findings].sort((a, b) => late(a) - late(b) || score(b) - score(a));
}

// The first entries that repeat no item and no bundle, so that one cluster does not fill a card.
function varied(entries) {
  const used = new Set();
  const picked = [];
  for (const entry of entries) {
    if (picked.length === FINDINGS_PER_CARD) break;
    const groups = entry.items.map((item) => bundleOf.get(item) ?? item);
    if (groups.some((group) => used.has(group))) continue;
    groups.forEach((group) => used.add(group));
    picked.push(entry);
  }
  return picked;
}

const CHECK_WORDS = { held: "held", failed: "did not hold", open: "too few to tell" };
const checkBadge = ({ check_result: result }) =>
  result ? html("span", { class: `badge ${result}` }, CHECK_WORDS[result]) : [];
const valueBadge = ({ value }) =>
  value === undefined ? [] : html("span", { class: "badge worth" }, `value ${money(value)}`);

function finding(entry, headline, explanation, open) {
  const note = html("span", { class: "note" }, explanation, " ", valueBadge(entry), checkBadge(entry));
  const attributes = { type: "button", class: "plain finding", click: () => open(entry) };
  return html("button", attributes, headline, note);
}

function bundleFinding(bundle, place) {
  const { items, count, all } = bundle;
  const counts = [
    count === null ? "" : `${items.length === 2 ? "Both" : "Two or more"} in ${counted(count, noun)}`,
    items.length === 2 || !all ? "" : `, all ${items.length} in ${whole(all)}`,
    count === null ? "" : ". ",
  ];
  const lift = [items.length === 2 ? "They meet " : "Pairs meet ", figure(times(bundle.pair_lift))];
  const headline = [html("span", { class: "rank" }, String(place + 1)), chips(items, " ")];
  return finding(bundle, headline, [counts, lift, " as often as by chance."], openBundle);
}

function dependenceFinding(set) {
  const meeting = `${counted(set.count, noun)}, where chance would give ${rounded(set.byChance)}.`;
  let explanation = [figure(times(set.count / set.byChance)), ` as often as by chance: ${meeting}`];
  if (set.direction === "mixed") {
    explanation = "Some mix of having and lacking these items is far from chance.";
  } else if (set.count === 0) {
    const expected = `${rounded(set.byChance)} ${noun}s`;
    explanation = [figure("Never"), ` together, where chance would give ${expected}.`];
  }
  return finding(set, chips(set.items), explanation, openDependence);
}

function describeRule(rule) {
  const usual = percent(rule.head[0].count / report.baskets);
  return [
    "Right ",
    figure(percent(rule.confidence)),
    ` of the time (${whole(rule.count)} of ${whole(rule.bodyCount)}), against ${usual} in all ${noun}s.`,
  ];
}

const card = (tone, heading, ...content) =>
  html("div", { class: `panel card ${tone}` }, html("h3", {}, heading), content);

// The rules come in the order in which they cover the outcome, so their new counts add up.
function outcomeCard(outcome, own) {
  const shown = own.slice(0, RULES_PER_OUTCOME);
  const covered = shown.reduce((sum, rule) => sum + rule.new_count, 0) / outcome.count;
  const these = shown.length === 1 ? "This rule covers" : `These ${shown.length} rules cover`;
  const coverage = html(
    "p",
    { class: "note" },
    `${counted(outcome.count, noun)}, ${percent(outcome.count / report.baskets)} of all. `,
    Number.isNaN(covered) ? [] : [`${these} `, figure(percent(covered)), " of them."],
    own.length > shown.length ? ` ${whole(own.length - shown.length)} more are listed below.` : "",
  );
  const explain = (rule) => [
    describeRule(rule),
    rule.new_count === undefined ? "" : ` Adds ${percent(rule.new_count / outcome.count)}.`,
  ];
  const entries = shown.map((rule) => finding(rule, chips(rule.body), explain(rule), openRule));
  return card("predicts", ["Rules for ", chip(outcome)], coverage, entries);
}

function showOutcomes() {
  const byOutcome = new Map();
  for (const rule of rules) {
    if (!byOutcome.has(rule.head[0])) byOutcome.set(rule.head[0], []);
    byOutcome.get(rule.head[0]).push(rule);
  }
  const outcomes = [...byOutcome].sort(([a], [b]) => b.count - a.count);
  put(byId("findings-heading"), "What leads to ", chips(report.targets.map((label) => ({ label })), " "));
  put(
    byId("cards"),
    outcomes.slice(0, MOST_OUTCOMES).map(([outcome, own]) => outcomeCard(outcome, own)),
  );
  const more = outcomes.length > MOST_OUTCOMES ? ` The ${MOST_OUTCOMES} largest groups are shown.` : "";
  return [rules, `Each rule adds ${noun}s that the better ones miss.${more}`];
}

// A bundle that is closely linked to a better one continues its family, and waits for the list.
function leadingBundles() {
  const picked = [];
  for (const bundle of ranked(bundles, (one) => -one.place)) {
    if (picked.length === LEADING_BUNDLES) break;
    if (!picked.some((better) => isSameFamily(better, bundle))) picked.push(bundle);
  }
  return picked;
}

function showMainFindings() {
  const leading = leadingBundles();
  const sets = (direction) =>
    varied(ranked(dependences.filter((set) => set.direction === direction), departure));
  // A rule within one bundle would tell nothing new.
  const isNews = ({ items }) => new Set(items.map((item) => bundleOf.get(item) ?? item)).size > 1;
  const strong = ranked(rules.filter((rule) => rule.strong), departure);
  const notable = strong.filter((rule) => rule.count >= NOTABLE_LIFT * rule.byChance);
  const leadingRules = varied(notable.some(isNews) ? notable.filter(isNews) : notable);
  const ruleFinding = (rule) => finding(rule, ruleChips(rule), describeRule(rule), openRule);
  const others = [
    ["together", "These go together", leading.length ? [] : sets("together").map(dependenceFinding)],
    ["apart", "These keep apart", sets("apart").map(dependenceFinding)],
    ["predicts", "These predict another item", leadingRules.map(ruleFinding)],
    ["mixed", "These are linked as a group", sets("mixed").map(dependenceFinding)],
  ].filter(([, , findings]) => findings.length > 0);

  byId("together").hidden = leading.length === 0;
  put(byId("leading-bundles"), html("h3", {}, "These go together"), leading.map(bundleFinding));
  drawMap(leading);
  put(
    byId("cards"),
    others.slice(0, 3).map(([tone, heading, findings]) => card(tone, heading, findings)),
  );
  return [[...bundles, ...dependences, ...strong], "These are the strongest, with no family twice."];
}

function describeCheck(findings) {
  if (report.checkBaskets === null) return "";
  const count = (result) => whole(findings.filter((one) => one.check_result === result).length);
  return (
    ` Measured again on ${counted(report.checkBaskets, `other ${noun}`)}, ${count("held")} of the ` +
    `${whole(findings.length)} findings on this page held, ${count("failed")} did not, and ` +
    `${count("open")} had too few ${noun}s to tell.`
  );
}

function describeNothing() {
  const bySize = Math.max(report.bundles.explainedBySize, report.dependences.explainedBySize);
  let reason = `The items may be unrelated, or it may take more ${noun}s to tell.`;
  if (report.frequentItems < 2) reason = "Fewer than two items reach the threshold: lower it.";
  if (bySize > 0) {
    reason = `Some items do meet often, but only because large ${noun}s hold more of everything.`;
  }
  return [html("b", {}, "Nothing here stands out from chance. "), reason];
}

function updateFindings() {
  const [findings, remark] = report.targets.length ? showOutcomes() : showMainFindings();
  const bySize = report.bundles.chance === "sizes" ? ` that allows for ${noun} size` : "";
  byId("findings-note").classList.toggle("verdict", findings.length === 0);
  put(
    byId("findings-note"),
    findings.length === 0
      ? describeNothing()
      : `${remark} Each passed a test for chance${bySize}. They show what occurs together, not ` +
          `what causes what.${describeCheck(findings)}`,
  );
}

function showFindings() {
  byId("findings-controls").hidden = !report.hasValues || report.targets.length > 0;
  byId("findings-order").addEventListener("input", updateFindings);
  updateFindings();
  new ResizeObserver(() => byId("together").hidden || drawMap(leadingBundles())).observe(
    byId("leading-bundles"),
  );
}
