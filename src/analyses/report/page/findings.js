// The few findings that lead the page. Each opens its place in the lists below.

const CARDS = 3;
const FINDINGS_PER_CARD = 4;

// The first entries that share no item, so that one cluster does not fill a card.
function varied(entries) {
  const used = new Set();
  const picked = [];
  for (const entry of entries) {
    if (picked.length === FINDINGS_PER_CARD) break;
    if (entry.items.some((item) => used.has(item))) continue;
    entry.items.forEach((item) => used.add(item));
    picked.push(entry);
  }
  return picked;
}

function finding(headline, explanation, open) {
  const note = html("span", { class: "note" }, explanation);
  return html("button", { type: "button", class: "plain finding", click: open }, headline, note);
}

function dependenceFinding(set) {
  const meeting = `${counted(set.count, noun)}, where chance would give ${rounded(set.expected)}.`;
  let explanation = [figure(times(set.count / set.expected)), ` as often as by chance: ${meeting}`];
  if (set.direction === "mixed") {
    explanation = "Some mix of having and lacking these items is far from chance.";
  } else if (set.count === 0) {
    const expected = `${rounded(set.expected)} ${noun}s`;
    explanation = [figure("Never"), ` together, where chance would give ${expected}.`];
  }
  return finding(chips(set.items), explanation, () => openDependence(set));
}

function describeRule(rule) {
  const usual = percent(rule.head[0].count / report.baskets);
  return [
    "Right ",
    figure(percent(rule.confidence)),
    ` of the time (${whole(rule.count)} of ${whole(rule.bodyCount)}), against ${usual} in all ${noun}s.`,
  ];
}

function showFindings() {
  const leading = (direction) => varied(dependences.filter((set) => set.direction === direction));
  // A rule on items that the first card already shows would tell nothing new.
  const shown = new Set(leading("together").flatMap((set) => set.items));
  const strong = rules.filter((rule) => rule.strong);
  const fresh = strong.filter((rule) => !rule.items.some((item) => shown.has(item)));
  const leadingRules = varied(fresh.length > 0 ? fresh : strong);
  const cards = [
    ["together", "These go together", leading("together").map(dependenceFinding)],
    ["apart", "These keep apart", leading("apart").map(dependenceFinding)],
    [
      "predicts",
      "These predict another item",
      leadingRules.map((rule) =>
        finding(ruleChips(rule), describeRule(rule), () => openRule(rule)),
      ),
    ],
    ["mixed", "These are linked as a group", leading("mixed").map(dependenceFinding)],
  ]
    .filter(([, , findings]) => findings.length > 0)
    .slice(0, CARDS);

  put(
    byId("cards"),
    cards.map(([tone, heading, findings]) =>
      html("div", { class: `panel card ${tone}` }, html("h3", {}, heading), findings),
    ),
  );
  byId("findings-note").textContent = cards.length
    ? "A few of the strongest, with no item repeated in a list. Each passed a test for chance. " +
      "They show what occurs together, not what causes what."
    : "Nothing here stands out from chance. " +
      (report.frequentItems < 2
        ? "Fewer than two items reach the threshold: lower it."
        : `The items may be unrelated, or it may take more ${noun}s to tell.`);
}
