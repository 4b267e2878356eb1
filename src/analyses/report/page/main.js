// The heading, the method and the theme, and the start of it all.

function showHeading() {
  byId("title").textContent = report.title || "Findings";
  document.title = `${byId("title").textContent} · tallyset report`;
  for (const word of document.querySelectorAll("[data-noun]")) word.textContent = noun;
  const share =
    report.minCount <= report.baskets ? ` (${percent(report.minCount / report.baskets)})` : "";
  put(
    byId("scope"),
    `${counted(report.baskets, noun)} with ${counted(report.items, "different item")}`,
    report.isTable ? ", where an item is one value of one column. " : ". ",
    "The search covered what occurs in at least ",
    html("b", {}, counted(report.minCount, noun)),
    `${share}${report.chosen ? ", a threshold chosen automatically" : ""}.`,
    report.maxSize === null
      ? ""
      : ` The index holds combinations of up to ${counted(report.maxSize, "item")}.`,
    report.without.length
      ? [" Left out of the findings: ", report.without.map((label) => [chip({ label }), " "])]
      : "",
  );
}

function showMethod() {
  byId("command").textContent = report.command;
  byId("command").hidden = !report.command;
  const quoted = (label) => `'${label.replaceAll("'", "'\\''")}'`;
  const shared = [
    `SOURCE -c ${report.minCount}`,
    ...(report.maxSize === null ? [] : [`--max-size ${report.maxSize}`]),
    ...report.without.map((label) => `--without ${quoted(label)}`),
  ].join(" ");
  byId("full-commands").textContent = [
    `tallyset dependence ${shared}${report.dependences.border ? " --border" : ""}`,
    `tallyset rules ${shared} --min-confidence ${report.rules.minConfidence} --by chi2`,
    `tallyset sizes SOURCE -c ${report.minCount}`,
  ].join("\n");
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light theme" : "Dark theme";
  drawScatter();
}

function startTheme() {
  const preference = matchMedia("(prefers-color-scheme: dark)");
  preference.addEventListener("change", () => setTheme(preference.matches));
  byId("theme").addEventListener("click", () =>
    setTheme(document.documentElement.dataset.theme !== "dark"),
  );
  setTheme(preference.matches);
}

// Inside a notebook's frame, following a link to "#name" would load the notebook itself.
function startNavigation() {
  for (const link of document.querySelectorAll("nav a")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const section = byId(link.getAttribute("href").slice(1));
      fill(section.querySelector("h2"), { tabindex: -1 }, []).focus({ preventScroll: true });
      section.scrollIntoView();
    });
  }
}

showHeading();
showFindings();
showDependences();
showRules();
showData();
showSizes();
showMethod();
startTheme();
startNavigation();
