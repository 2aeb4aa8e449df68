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
  if (places.has(plain)) return plain;
  const bare = plain.normalize("NFD").replace(/\p{Mn}/gu, "");
  const spaced = bare.replace(/[\p{P}$+<=>^`|~]/gu, " $& ").trim().replace(/ +/g, " "); // as a watched phrase is stored
  return !places.has(bare) && places.has(spaced) ? spaced : bare;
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

// Text, or the three parts of one whose middle is marked. Either may be folded.
function passage(text) {
  if (Array.isArray(text)) return [text[0], element("mark", {}, text[1]), text[2]];
  if (!text?.folded) return text;
  const summary = element("summary", {}, "Offensive or explicit: show");
  return element("details", { class: "fold" }, summary, passage(text.folded));
}

function communityLink(place) {
  const [name, href] = sociolect.communities[place];
  return element("a", { href }, name);
}

// Each column is [name in the CSV, label, kind]. The first holds a community's place in the index.
function sheet(caption, columns, rows, layout = "") {
  const formats = {
    count: whole,
    score: (value) => value.toFixed(3).replace("-", "−"),
    percent: (value) => [`${Math.round(value * 100)}%`, element("meter", { value, "aria-hidden": true })],
    p: (value) => (value < 0.001 ? "<0.001" : value.toFixed(3)),
    shareOf: ([share, users]) => `${Math.round(share * 100)}%${users === null ? "" : ` of ${whole(users)} users`}`,
  };
  const styleOf = (name, kind) => (formats[kind] ? "number" : kind) + (name.includes("_elsewhere") ? " elsewhere" : "");
  const kept = columns
    .map(([name, label, kind], at) => ({ name, label, kind, at, style: styleOf(name, kind) }))
    .filter(({ at }) => rows.some((row) => row[at] !== null));
  const cell = (value, { at, label, kind, style }) => {
    if (at === 0) return element("th", { scope: "row" }, communityLink(value));
    const attributes = { class: style, "data-label": label };
    if (value === null) return element("td", attributes);
    if (kind === "community") return element("td", attributes, communityLink(value));
    if (!formats[kind]) return element("td", attributes, passage(value));
    return element("td", { ...attributes, "data-n": [value].flat().join(" ") }, formats[kind](value));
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
    { class: isLong ? `sheet cards ${layout}` : "sheet brief", "data-shown": 5 },
    element("div", { class: "bar" }, element("span", { class: "caption" }, caption)),
    element("div", { class: "scroll", role: "group", "aria-label": caption, tabindex: 0 }, table),
  );
  enhanceSheet(made);
  return made;
}

const COMMUNITY = ["community", "Community", "community"];
const OWN_SENSE = [
  COMMUNITY,
  ["q_value", "q", "p"],
  ["phrases", "Phrases", "passage"],
  ["description", "Sense", "passage"],
  ["share sampled_users", "Here", "shareOf"],
  ["used_like", "Used like", "like"],
  ["example", "Example", "quote"],
  ["share_elsewhere sampled_elsewhere", "Elsewhere", "shareOf"],
  ["used_like_elsewhere", "Elsewhere like", "like"],
  ["example_elsewhere", "Example elsewhere", "quote"],
  ["community_elsewhere", "From", "community"],
];

function leadsLine(leads) {
  const links = leads.flatMap((place) => [", ", communityLink(place)]).slice(1);
  return element("p", { class: "small" }, "Leads that may be chance, or a mere matter of topic: ", links, ".");
}

function senseCard({ number, description, examples, users, favouredBy }) {
  const name = number ? `Sense ${number}` : "Other uses";
  const columns = [COMMUNITY, ["share", "Mean it so", "percent"], ["sampled_users", "Users examined", "count"]];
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

function describe({ senses = [], ownSenses, untested, leads, glossaries, scores, scoredIn }) {
  const glossary = [COMMUNITY, ["rank", "Rank", "count"], ["meaning", "Meaning", "passage"], ["example", "Example", "quote"]];
  const specific = [COMMUNITY, ["users", "Users", "count"], ["npmi", "NPMI", "score"]];
  const frequency = scores
    ? `It is frequent enough to score in ${whole(scoredIn)} of ${whole(sociolect.communities.length)} communities. ` +
      "An NPMI above 0 means commoner there than in all of them together."
    : "It has no score as a single, frequent word.";
  const own = `Communities with their own sense of it${untested ? " (untested: from an earlier release)" : ""}`;
  const command = element("code", {}, "sociolect word");
  return [
    ownSenses ? sheet(own, OWN_SENSE, ownSenses, "pairs") : null,
    leads ? leadsLine(leads) : null,
    ...senses.map(senseCard),
    senses.length ? null : element("p", { class: "small" }, "It has no senses. ", command, " says why, and how to find them."),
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
