// Sorting, filtering and export. Without this script, every table is simply shown whole.
"use strict";

// Strings become text nodes, so users' words are never read as markup.
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat().filter((child) => child !== null));
  return made;
}

function button(label, action, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", action);
  return made;
}

function download(caption, extension, type, content) {
  const page = document.title.split(" · ")[0];
  const name = `${page} ${caption}`.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "");
  const href = URL.createObjectURL(new Blob([content], { type }));
  element("a", { href, download: `${name}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// A cell's text, with what is folded and without the folds' labels.
function textOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  return node.tagName === "SUMMARY" ? "" : [...node.childNodes].map(textOf).join("");
}

// Where semicolons part the cells, a formula could also begin after one.
const FORMULA = /(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g;
const NUMBER_OR_DATE =
  /^([\d.,:/ -]+(e\d+|[ap]m|%)?|true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\d+)$/i;

function csvText(text) {
  const inert = NUMBER_OR_DATE.test(text) ? `'${text}` : text.replace(FORMULA, "$1'");
  return `"${inert.replaceAll('"', '""')}"`;
}

function toCsv(headers, rows) {
  const names = headers.map((header) => header.dataset.names.split(" "));
  const values = (cell, column) =>
    cell.classList.contains("number")
      ? (cell.dataset.n?.split(" ") ?? names[column].map(() => ""))
      : [csvText(textOf(cell))];
  const lines = [names.flat(), ...rows.map((row) => [...row.cells].flatMap(values))];
  return "\ufeff" + lines.map((line) => line.join(",") + "\r\n").join("");
}

function sortBy(rows, header, headers) {
  const isNumber = header.classList.contains("number");
  const last = header.getAttribute("aria-sort");
  const descending = last ? last === "ascending" : isNumber;
  headers.forEach((other) => other.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const keyOf = (cell) => (isNumber ? cell.dataset.n : textOf(cell)) || null;
  const keys = new Map(rows.map((row) => [row, keyOf(row.cells[header.cellIndex])]));
  const compare = isNumber ? (a, b) => parseFloat(a) - parseFloat(b) : new Intl.Collator("en").compare;
  rows.sort((first, second) => {
    const [a, b] = [keys.get(first), keys.get(second)];
    if (a === null || b === null) return (a === null) - (b === null); // empty cells go last either way
    return descending ? compare(b, a) : compare(a, b);
  });
}

function enhanceSheet(sheet) {
  const table = sheet.querySelector("table");
  const caption = sheet.querySelector(".caption").textContent;
  const headers = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows];
  const texts = new Map(rows.map((row) => [row, [...row.cells].map(textOf).join("\n").toLowerCase()]));
  const few = Number(sheet.dataset.shown);
  let showsAll = rows.length <= few + 3;

  const filter = element("input", { type: "search", placeholder: "Filter", "aria-label": `Filter: ${caption}` });
  const count = element("span", { role: "status" });
  const more = button("Show all", () => {
    showsAll = !showsAll;
    more.textContent = showsAll ? "Show fewer" : "Show all";
    update();
  });
  const canShorten = !showsAll;
  const matching = () => rows.filter((row) => texts.get(row).includes(filter.value.trim().toLowerCase()));

  function update() {
    const found = matching();
    const shown = new Set(showsAll ? found : found.slice(0, few));
    for (const row of rows) row.hidden = !shown.has(row);
    more.hidden = !canShorten || found.length <= few;
    const total = `${found.length.toLocaleString("en")}${filter.value.trim() ? " matching" : ""}`;
    count.textContent = shown.size < rows.length ? `${shown.size} of ${total} rows` : "";
  }

  for (const header of headers) {
    const sort = () => {
      sortBy(rows, header, headers);
      table.tBodies[0].append(...rows);
      update();
    };
    header.replaceChildren(button(header.textContent, sort));
  }
  filter.addEventListener("input", update);
  filter.hidden = rows.length <= 6;
  const save = () => download(caption, "csv", "text/csv", toCsv(headers, matching()));
  sheet.querySelector(".bar").append(filter, button("CSV", save, { "aria-label": `Export as CSV: ${caption}` }));
  sheet.querySelector(".scroll").after(element("div", { class: "rest" }, count, more));
  update();
}

function enhanceFigure(figure) {
  const caption = figure.querySelector(".caption").textContent;
  const save = () => {
    const svg = figure.querySelector("svg").cloneNode(true);
    for (const link of svg.querySelectorAll("a")) link.replaceWith(...link.childNodes);
    const title = document.createElementNS(svg.namespaceURI, "title");
    title.textContent = caption;
    svg.prepend(title);
    svg.removeAttribute("aria-hidden");
    svg.setAttribute("width", svg.viewBox.baseVal.width);
    svg.setAttribute("height", svg.viewBox.baseVal.height);
    download(caption, "svg", "image/svg+xml", new XMLSerializer().serializeToString(svg));
  };
  figure.querySelector(".bar").append(button("SVG", save, { "aria-label": `Export as SVG: ${caption}` }));
}

document.querySelectorAll(".sheet").forEach(enhanceSheet);
document.querySelectorAll("figure").forEach(enhanceFigure);
