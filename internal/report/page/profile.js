/* global element, Grid */

// The address after # holds the whole view, and show() makes the page agree with it. Its keys are
// kernel, finding, file, line, at (an instruction), state, filter, and the orders lines and instructions.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const sum = (time) => (time ? time.reduce((a, b) => a + b, 0) : 0);
const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : (100 * share).toFixed(1) + "%");
const placeOf = ([file, line]) => data.files[file].name + ":" + (line || "?");
const joined = (parts, separator) => parts.flatMap((part, i) => (i ? [separator, part] : [part]));

let view = {};
let kernel, stateIndex;

function address(keys) {
  const given = Object.entries(keys).filter(([, value]) => value);
  return "#" + new URLSearchParams(given).toString().replaceAll("%3A", ":");
}

// A change that is only on the way to another, as a key press is, leaves no step for Back.
function go(changes, passing = false) {
  const target = address({ ...view, finding: null, ...changes });
  if (target !== address(view)) history[passing ? "replaceState" : "pushState"](history.state, "", target);
  show();
}

// A link drops the filters, which could hide what it leads to.
const link = (k, keys, ...text) => element("a", { href: address({ kernel: k.number, ...keys }) }, text);
const lineLink = (k, frame) => link(k, { line: placeOf(frame) }, placeOf(frame));
const instructionLink = (k, row) => link(k, { at: row.key }, row.text.split(" ")[0], row.offset ? " at " + row.offset : "");

// weight is a row's time in the chosen state, or in all.
const weight = (row) => (stateIndex < 0 ? sum(row.time) : (row.time?.[stateIndex] ?? 0));
const shareOf = (time) => (time ? percent(time / sum(kernel.time)) : "");
const selfOf = (row) => (stateIndex < 0 ? sum(row.self) : (row.self?.[stateIndex] ?? 0));

function painted(node, state) {
  node.style.background = state.colour;
  return node;
}

function bar(row, longest) {
  return data.states.flatMap((state, i) => {
    if (!row.time?.[i] || ![-1, i].includes(stateIndex)) return [];
    const part = painted(element("span", { title: state.name }), state);
    part.style.width = (100 * row.time[i]) / longest + "%";
    return [part];
  });
}

const findingsAt = (row) => data.findings.filter((f) =>
  data.kernels[f.kernel] === kernel && (row.key ? [f.at, f.load].includes(row.order) : f.line && placeOf(f.line) === placeOf(row.frames[0])));
const findingLinks = (row) => findingsAt(row).map((f) => link(kernel, { ...f.place, finding: f.number }, "finding " + f.number));

function loadLinks(row, most) {
  const links = (row.waitsFor ?? []).slice(0, most).map(({ on, share }) =>
    [instructionLink(kernel, kernel.instructions[on]), share ? ` (${share})` : ""]);
  const more = row.waitsFor?.length - most;
  return links.length ? [["waits for ", joined(links, ", "), more > 0 ? ` and ${more} more` : ""]] : [];
}

function code(row) {
  const asides = [...(row.time ? loadLinks(row, 1) : []), ...(row.waste ? [row.waste] : []), ...findingLinks(row)];
  return [row.text, asides.length ? element("span", { className: "aside" }, "└ ", joined(asides, " · ")) : []];
}

const longest = { source: 1, assembly: 1 };
const shareColumn = { title: "share", width: "6ch", numeric: true, largestFirst: true, key: weight, cell: (row) => shareOf(weight(row)) };
const statesColumn = (pane) => ({ title: "states", width: "8ch", className: "bar", largestFirst: true, key: weight, cell: (row) => bar(row, longest[pane]) });
const codeColumn = (title) => ({ title, width: "minmax(0, 1fr)", className: "code", key: (row) => row.text, cell: code });
const isIdle = (row) => !row.time;

const source = new Grid(byId("source"), [
  { title: "line", width: "5ch", numeric: true, key: (row) => row.frames[0][1], cell: (row) => String(row.frames[0][1] || "?") },
  shareColumn,
  { title: "self", width: "6ch", numeric: true, largestFirst: true, key: selfOf, cell: (row) => shareOf(selfOf(row)) },
  statesColumn("source"), codeColumn("source"),
], {
  isIdle,
  onChoose: (row, passing) => go({ line: placeOf(row.frames[0]), at: null, file: null }, passing),
  onSort: (order) => go({ lines: order }, true),
});

const assembly = new Grid(byId("assembly"), [
  { title: "offset", width: "7.5ch", numeric: true, key: (row) => row.order, cell: (row) => row.offset ?? "" },
  shareColumn, statesColumn("assembly"), codeColumn("instruction"),
  { title: "lanes", width: "6ch", numeric: true, key: (row) => row.lanes ?? Infinity, cell: (row) => row.lanes?.toFixed(0) ?? "" },
  {
    title: "line", width: "var(--place)", key: (row) => (row.frames ? row.frames[0][0] * 2 ** 32 + row.frames[0][1] : Infinity),
    cell: (row) => (row.frames ? link(kernel, { line: placeOf(row.frames[0]) }, kernel.shortPlace(row.frames[0])) : ""),
  },
], {
  isIdle,
  onChoose: (row, passing) => go({ at: row.key, file: null }, passing),
  onSort: (order) => go({ instructions: order }, true),
});

function showDetail(row) {
  if (!row) return byId("detail").replaceChildren();
  const place = [row.key && [row.offset ?? "", " ", row.text], joined((row.frames ?? []).map((frame) => lineLink(kernel, frame)), " inlined at ")];
  const figures = row.time && [
    `${shareOf(sum(row.time))} of wave time${row.interval ? ` (${row.interval}% likely)` : ""}: `,
    data.states.flatMap((state, i) => (row.time[i] ? [`${state.name} ${shareOf(row.time[i])}`] : [])).join(", "),
  ];
  const waits = row.key ? kernel.instructions.filter((wait) => wait.waitsFor?.some(({ on }) => on === row.order)) : [];
  const related = [
    ...loadLinks(row, 8), ...findingLinks(row),
    waits.length && ["awaited by ", joined(waits.slice(0, 8).map((wait) => instructionLink(kernel, wait)), ", ")],
  ];
  const paragraph = (parts) => element("p", {}, joined(parts.filter((part) => part && part.length !== 0), " · "));
  byId("detail").replaceChildren(paragraph(place), paragraph([figures, row.waste]), paragraph(related));
}

function showRows(grid, pane, rows, order) {
  longest[pane] = rows.reduce((most, row) => Math.max(most, weight(row)), 1);
  grid.show(rows, order);
}

function showSource(index) {
  const lines = data.files[index].text;
  const rows = new Map(lines?.map((text, i) => [i + 1, { text, frames: [[index, i + 1]] }]));
  for (const row of kernel.lines.filter((row) => row.frames[0][0] === index)) {
    rows.set(row.frames[0][1], { ...row, text: rows.get(row.frames[0][1])?.text ?? "" });
  }
  byId("file").value = index;
  byId("file-note").textContent = lines ? "" : "not found: give its folder with --source";
  showRows(source, "source", [...rows.values()], view.lines);
}

function showAssembly() {
  const words = (view.filter ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const rows = kernel.instructions.filter((row) =>
    words.every((word) => row.searchable.includes(word)) && (stateIndex < 0 || weight(row) > 0) &&
    (!view.line || row.frames?.some((frame) => placeOf(frame) === view.line)));
  byId("clear").hidden = !view.line;
  byId("clear").textContent = view.line + " ×";
  byId("count").textContent = `${rows.length.toLocaleString("en")} of ${kernel.instructions.length.toLocaleString("en")}`;
  showRows(assembly, "assembly", rows, view.instructions);
}

function stateRow(i) {
  const state = data.states[i];
  return element("tr", {},
    element("th", {}, painted(element("span", { className: "swatch" }), state), state.name),
    element("td", { className: "number" }, shareOf(kernel.time[i])),
    element("td", { className: "number quiet" }, kernel.intervals[i]),
    element("td", {}, state.gist));
}

function showRoofline(roofs) {
  const section = byId("roofline");
  section.hidden = !roofs;
  if (!roofs) return;
  section.querySelector("h2").textContent = roofs.title;
  section.querySelector("tbody").replaceChildren(...roofs.rows.map(({ cells }) =>
    element("tr", {}, cells.map((text, i) => element("td", { className: i ? "number" : "" }, text)))));
  section.querySelector(".quiet").replaceChildren(...roofs.remarks.map((text) => element("p", {}, text)));
}

function showKernel() {
  showRoofline(kernel.roofline);
  byId("trials").hidden = !kernel.trials;
  byId("trials").querySelector("tbody").replaceChildren(...(kernel.trials ?? []).map((cells) =>
    element("tr", {}, cells.map((text, i) => element("td", { className: i < 2 ? "number" : "" }, text)))));
  // A kernel may have counters, and no samples.
  for (const part of [byId("code"), byId("states").parentNode, byId("causes").parentNode]) part.hidden = kernel.instructions.length === 0;
  for (const row of kernel.instructions) {
    row.searchable = [row.offset, row.text, ...(row.frames ?? []).map(placeOf)].join(" ").toLowerCase();
  }
  kernel.files = [...new Set([...kernel.lines, ...kernel.instructions].flatMap((row) => row.frames?.map(([file]) => file) ?? []))];
  const homes = new Set(kernel.instructions.flatMap((row) => (row.frames ? [row.frames[0][0]] : [])));
  kernel.shortPlace = homes.size > 1 ? placeOf : ([, line]) => String(line || "?");
  byId("assembly").style.setProperty("--place", homes.size > 1 ? "17ch" : "5ch");
  byId("kernel").value = kernel.number;
  [...byId("kernels").tBodies[0].rows].forEach((row, i) => row.classList.toggle("chosen", data.kernels[i] === kernel));
  byId("facts").replaceChildren(...kernel.facts.map((fact) => element("tr", {}, element("th", {}, fact.Label), element("td", {}, fact.Text))));
  const states = [...data.states.keys()].filter((i) => kernel.time[i]).sort((a, b) => kernel.time[b] - kernel.time[a]);
  byId("states").replaceChildren(...states.map(stateRow));
  byId("causes").replaceChildren(...kernel.causes.map(([share, interval, name]) => element("tr", {},
    element("td", { className: "number" }, share), element("td", { className: "number quiet" }, interval), element("td", {}, name))));
  byId("figures").replaceChildren(...kernel.figures.map((figure) => element("img", { alt: figure.title, src: figure.url })));
  if (!kernel.figures.length) byId("figures").append("Only the hottest kernels have plots. --kernel makes a page for this one.");
  byId("file").replaceChildren(...kernel.files.map((index) => element("option", { value: index }, data.files[index].path)));
  byId("source-pane").hidden = kernel.files.length === 0;
}

// Each part is made again only when what it shows changes, which keeps its scrolling and its selection.
const shown = new Map();
function refresh(part, depends, ...args) {
  const key = JSON.stringify([kernel.number, ...depends, ...args]);
  if (shown.get(part) !== key) part(...args);
  shown.set(part, key);
}

function show() {
  view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  kernel = data.kernels[view.kernel - 1] ?? data.kernels[0];
  stateIndex = data.states.findIndex((state) => state.name === view.state);
  byId("state").selectedIndex = stateIndex + 1;
  byId("filter").value = view.filter ?? "";
  refresh(showKernel, []);
  refresh(showAssembly, [stateIndex, view.filter, view.line, view.instructions]);

  const hottest = assembly.rows.reduce((best, row) => (!best || weight(row) > weight(best) ? row : best), null);
  const named = assembly.rows.find((row) => row.key === view.at);
  const instruction = named ?? (view.line || view.instructions ? null : hottest);
  const place = view.line ?? (instruction?.frames && placeOf(instruction.frames[0]));
  const name = view.file ?? place?.replace(/:[^:]*$/, "");
  const file = kernel.files.find((index) => data.files[index].name === name) ?? kernel.files[0];
  if (file !== undefined) refresh(showSource, [stateIndex, view.lines], file);
  const line = file === undefined ? null : source.rows.find((row) => placeOf(row.frames[0]) === place);
  assembly.mark(instruction);
  source.mark(line);
  showDetail(instruction ?? line);
  data.findings.forEach((f) => f.card.classList.toggle("chosen", String(f.number) === view.finding));
}

// follow brings into sight what a link, Back or a reload has led to.
function follow() {
  show();
  const card = data.findings[view.finding - 1]?.card;
  if (card) {
    card.scrollIntoView({ block: "nearest" });
    card.focus();
  } else if (view.at || view.line) {
    byId("code").scrollIntoView();
    (view.at ? assembly : source).focus();
  } else if (view.kernel) {
    byId("about").scrollIntoView();
  }
}

data.kernels.forEach((k, i) => {
  k.number = i + 1;
  k.instructions.forEach((row, order) => Object.assign(row, { order, key: row.offset ?? "n" + order }));
  byId("kernel").append(element("option", { value: k.number }, `${k.share}  ${k.name}`));
  byId("kernels").tBodies[0].append(element("tr", {},
    [k.share, k.calls, k.duration].map((text) => element("td", { className: "number" }, text)), element("td", {}, link(k, {}, k.name))));
});
data.findings.forEach((f, i) => {
  const k = data.kernels[f.kernel];
  const [at, load] = [k.instructions[f.at], k.instructions[f.load]];
  Object.assign(f, { number: i + 1, card: byId("findings").children[i], place: { at: at?.key } });
  f.card.querySelector(".links").append(...[
    f.line && lineLink(k, f.line), at && instructionLink(k, at), load && instructionLink(k, load),
    !at && data.kernels.length > 1 && link(k, {}, "the kernel"),
  ].filter(Boolean));
});
byId("state").append(...["", ...data.states.map((state) => state.name)].map((name) => element("option", { value: name }, name || "all states")));

byId("kernel").onchange = (event) => go({ kernel: event.target.value, file: null, line: null, at: null });
byId("file").onchange = (event) => go({ file: data.files[event.target.value].name });
byId("state").onchange = (event) => go({ state: event.target.value });
byId("filter").oninput = (event) => go({ filter: event.target.value }, true);
byId("clear").onclick = () => go({ line: null });
addEventListener("hashchange", follow);
// A link to the place that is shown changes no address, and must lead there all the same.
addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && follow());
follow();
