// The word look-up. `sociolect` comes from words/index.js, and the helpers from report.js.
"use strict";

const typed = document.getElementById("typed");
const places = new Map(sociolect.words.map((word, place) => [word, place]));
const folded = new Set(sociolect.folded);
const suggestible = sociolect.words.filter((_, place) => !folded.has(place));
const suggestions = document.getElementById("suggestions");
const toTry = [...suggestions.children];
const say = (text) => (document.getElementById("outcome").textContent = text);
const whole = (number) => number.toLocaleString("en");

function normalised(text) {
  const plain = text.trim().toLowerCase().replace(/\s+/g, " ");
  return places.has(plain) ? plain : plain.normalize("NFD").replace(/\p{Mn}/gu, "");
}

function suggest(text) {
  let found = [];
  for (let start = text; start && !found.length; start = start.slice(0, -1)) {
    found = suggestible.filter((word) => word.startsWith(start) && word !== text);
  }
  const link = (word) => element("a", { href: `#${encodeURIComponent(word)}` }, word);
  const shortest = found.sort((a, b) => a.length - b.length).slice(0, 10);
  suggestions.replaceChildren(...(typed.value ? shortest.map(link) : toTry));
}

function loadEntry(place) {
  const part = Math.floor(place / sociolect.partSize);
  return new Promise((resolve, reject) => {
    const done = () => resolve(sociolect.parts[part][place % sociolect.partSize]);
    if (sociolect.parts[part]) return done();
    const script = element("script", { src: `words/${part}.js` });
    Object.assign(script, { onload: done, onerror: reject });
    document.head.append(script);
  });
}

function passage(text) {
  if (!text?.folded) return text;
  return element("details", { class: "fold" }, element("summary", {}, "Offensive or explicit: show"), text.folded);
}

// Each column is [name in the CSV, label, kind]. The first holds a community's place in the index.
function sheet(caption, columns, rows) {
  const formats = {
    count: whole,
    score: (value) => value.toFixed(3).replace("-", "−"),
    percent: (value) => [`${Math.round(value * 100)}%`, element("meter", { value, "aria-hidden": true })],
  };
  const kept = columns
    .map(([name, label, kind], at) => ({ name, label, kind, at, style: formats[kind] ? "number" : kind }))
    .filter(({ at }) => rows.some((row) => row[at] !== null));
  const cell = (value, { label, kind, style }) => {
    if (kind === "community") {
      const [name, href] = sociolect.communities[value];
      return element("th", { scope: "row" }, element("a", { href }, name));
    }
    const attributes = { class: style, "data-label": label };
    if (!formats[kind]) return element("td", attributes, passage(value));
    return element("td", { ...attributes, "data-n": value }, formats[kind](value));
  };
  const header = ({ name, label, style }) => element("th", { scope: "col", class: style, "data-names": name }, label);
  const line = (row) => element("tr", {}, kept.map((column) => cell(row[column.at], column)));
  const table = element(
    "table",
    { "aria-label": caption },
    element("thead", {}, element("tr", {}, kept.map(header))),
    element("tbody", {}, rows.map(line)),
  );
  const isLong = kept.some(({ kind }) => kind === "quote" || kind === "passage");
  const made = element(
    "div",
    { class: isLong ? "sheet cards" : "sheet brief", "data-shown": 5 },
    element("div", { class: "bar" }, element("span", { class: "caption" }, caption)),
    element("div", { class: "scroll", role: "group", "aria-label": caption, tabindex: 0 }, table),
  );
  enhanceSheet(made);
  return made;
}

const COMMUNITY = ["community", "Community", "community"];

function senseCard({ number, description, examples, users, favouredBy }) {
  const name = number ? `Sense ${number}` : "Other uses";
  const columns = [COMMUNITY, ["share", "Mean it so", "percent"], ["sampled_users", "Users seen", "count"]];
  return element(
    "article",
    { class: "sense" },
    element(
      "div",
      {},
      element("h3", {}, name, " ", element("small", {}, `about ${whole(users)} users`)),
      element("div", {}, passage(description)),
      examples.map((text) => element("blockquote", {}, passage(text))),
    ),
    favouredBy.length
      ? sheet(`${name}: favoured by`, columns, favouredBy)
      : element("p", { class: "small" }, "No community clearly favours it."),
  );
}

function describe({ senses = [], glossaries, scores, scoredIn }) {
  const glossary = [COMMUNITY, ["rank", "Rank", "count"], ["meaning", "Meaning", "passage"], ["example", "Example", "quote"]];
  const specific = [COMMUNITY, ["users", "Users", "count"], ["npmi", "NPMI", "score"]];
  const frequency = scores
    ? `It is frequent enough to score in ${whole(scoredIn)} of ${whole(sociolect.communities.length)} communities. ` +
      "An NPMI above 0 means commoner there than in all of them together."
    : "It has no score as a single, frequent word.";
  return [
    ...senses.map(senseCard),
    senses.length ? null : element("p", { class: "small" }, "No senses were counted for it."),
    glossaries ? sheet("In the glossaries", glossary, glossaries) : null,
    scores ? sheet("Where it is most specific", specific, scores) : null,
    element("p", { class: "small" }, frequency),
  ];
}

function wordInAddress() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1); // a stray % in an address that was typed
  }
}

async function show() {
  const asked = wordInAddress();
  const word = places.has(asked) ? asked : normalised(asked);
  const entry = document.getElementById("entry");
  entry.replaceChildren();
  typed.value = asked;
  suggest(places.has(word) ? "" : word);
  if (!places.has(word)) return say(word ? `This report has no entry for “${word}”.` : "");
  try {
    const found = await loadEntry(places.get(word));
    if (asked !== wordInAddress()) return;
    entry.replaceChildren(element("section", {}, element("h2", {}, word), describe(found)));
    document.title = document.title.replace(/^.*? · /, () => `${word} · `);
    say(`Showing “${word}”.`);
  } catch {
    say("A file of this report is missing. Copy the whole folder.");
  }
}

typed.addEventListener("input", () => suggest(normalised(typed.value)));
document.getElementById("search").addEventListener("submit", (event) => {
  event.preventDefault();
  location.hash = encodeURIComponent(typed.value.trim());
});
// Here the address holds the word, so the skip link must leave it alone.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  typed.focus();
});
addEventListener("hashchange", show);
show();
