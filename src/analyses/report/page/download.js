// Saving a table as CSV, for a spreadsheet.

// An apostrophe keeps text from starting a formula, and control characters appear as escapes.
function csvCell(value) {
  if (value === undefined || value === null) return "";
  if (typeof value === "number") return Number.isFinite(value) ? String(value) : "";
  const text = value.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return `"${/^\s*[=+\-@]/.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

// `rows()` gives the heading and then every row, those not yet on the screen too.
function saveButton(name, rows) {
  function click() {
    const lines = rows().map((row) => `${row.map(csvCell).join(",")}\r\n`);
    // Excel reads UTF-8 only after a byte-order mark.
    const address = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
    html("a", { href: address, download: `${name}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(address), 60_000);
  }
  const attributes = { type: "button", class: "save", "aria-label": `Save ${name} as CSV`, click };
  return html("button", attributes, "Save CSV");
}

const joined = (items) => items.map((item) => item.label).join(" + ");

// A column for each field that the findings have, under the command's name for it.
function csvRows(findings, fields) {
  const present = Object.entries(fields).filter(([, of]) =>
    findings.some((finding) => of(finding) !== undefined),
  );
  return [
    present.map(([name]) => name),
    ...findings.map((finding) => present.map(([, of]) => of(finding))),
  ];
}

const fieldsNamed = (...names) =>
  Object.fromEntries(names.map((name) => [name, (finding) => finding[name]]));

// A table as it is shown, with its numbers as numbers.
function shownRows(table) {
  const content = (cell) => {
    const text = cell.innerText.replace(/\s+/g, " ").trim();
    const isNumber = cell.matches("td") && /^\d[\d,]*(\.\d+)?$/.test(text);
    return isNumber ? Number(text.replaceAll(",", "")) : text;
  };
  const spread = (cell) => [content(cell), ...Array(cell.colSpan - 1).fill("")];
  return [...table.rows].map((row) =>
    [...row.cells].filter((cell) => !cell.matches(".bar-cell")).flatMap(spread),
  );
}
