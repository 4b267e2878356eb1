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
    report.chosen
      ? "Thresholds were chosen automatically."
      : [
          "The search covered what occurs in at least ",
          html("b", {}, counted(report.minCount, noun)),
          `${share}.`,
        ],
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
  const command = (name, ...options) => ["tallyset", name, "SOURCE", ...options.flat()].join(" ");
  const threshold = `-c ${report.minCount}`;
  const given = report.chosen ? [] : threshold;
  const size = report.maxSize === null ? [] : `--max-size ${report.maxSize}`;
  const shared = [
    ...report.without.map((label) => `--without ${quoted(label)}`),
    ...(report.bundles.chance === "sizes" || report.isTable ? [] : ["--chance independent"]),
  ];
  const { prune, minConfidence } = report.rules;
  byId("full-commands").textContent = [
    command("bundles", given, shared),
    command("dependence", threshold, size, shared, report.dependences.border ? "--border" : []),
    command(
      "rules",
      given,
      size,
      shared.filter((option) => !listsUntestedRules || !option.startsWith("--chance")),
      report.targets.map((label) => `--then-any ${quoted(label)}`),
      `--min-confidence ${minConfidence} --prune ${prune} --by chi2`,
    ),
    command("sizes", threshold),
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
  // Paper is white whatever the screen.
  let wasDark = false;
  addEventListener("beforeprint", () => {
    wasDark = document.documentElement.dataset.theme === "dark";
    setTheme(false);
  });
  addEventListener("afterprint", () => setTheme(wasDark));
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
showBundles();
showDependences();
showRules();
showData();
showSizes();
showMethod();
startTheme();
startNavigation();
