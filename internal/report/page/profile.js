"use strict";

const ROW_HEIGHT = 20; // as in page.css
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const sum = (time) => (time ? time.reduce((a, b) => a + b, 0) : 0);
const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : (100 * share).toFixed(1) + "%");
const place = ([file, line]) => data.files[file].path.split(/[\\/]/).pop() + ":" + (line || "?");
const sameFrame = (a, b) => a[0] === b[0] && a[1] === b[1];

// Children that are strings become text nodes, so nothing from a capture is ever parsed as HTML.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function painted(node, state) {
  node.style.background = state.colour;
  return node;
}

// A Grid is a sortable table that keeps only the visible rows in the document.
class Grid {
  constructor(node, columns, onChoose) {
    Object.assign(this, { node, columns, onChoose, rows: [], shown: [], chosen: null, sortBy: columns[0], descending: false });
    this.buttons = columns.map((column) =>
      element("button", { role: "columnheader", className: column.className ?? "", onclick: () => this.sort(column) }, column.title));
    this.body = element("div", { className: "body", role: "rowgroup" });
    node.style.setProperty("--columns", columns.map((column) => column.width).join(" "));
    node.append(element("div", { className: "head", role: "row" }, ...this.buttons), this.body);
    node.onscroll = () => this.paint();
    addEventListener("resize", () => this.paint());
  }

  sort(column) {
    this.descending = column === this.sortBy ? !this.descending : Boolean(column.largestFirst);
    this.sortBy = column;
    this.show(this.rows);
  }

  show(rows) {
    const sign = this.descending ? -1 : 1;
    this.rows = rows;
    this.shown = rows
      .map((row) => [this.sortBy.key(row), row])
      .sort(([a], [b]) => sign * (a < b ? -1 : a > b ? 1 : 0))
      .map(([, row]) => row);
    this.columns.forEach((column, i) => {
      this.buttons[i].ariaSort = column !== this.sortBy ? "none" : this.descending ? "descending" : "ascending";
    });
    this.longest = rows.reduce((most, row) => Math.max(most, weight(row)), 1);
    this.body.style.height = rows.length * ROW_HEIGHT + "px";
    this.node.scrollTop = 0;
    this.paint();
  }

  reveal(row) {
    this.chosen = row;
    this.node.scrollTop = this.shown.indexOf(row) * ROW_HEIGHT - this.node.clientHeight / 2;
    this.paint();
  }

  paint() {
    const first = Math.floor(this.node.scrollTop / ROW_HEIGHT);
    const visible = this.shown.slice(first, first + Math.ceil(innerHeight / ROW_HEIGHT));
    this.body.replaceChildren(...visible.map((row, i) => {
      const cells = this.columns.map((column) =>
        element("div", { role: "cell", className: column.className ?? "" }, ...[column.cell(row, this)].flat()));
      const node = element("div", { role: "row", className: "row", title: describe(row) }, ...cells);
      node.classList.toggle("chosen", row === this.chosen);
      node.classList.toggle("idle", !row.time);
      node.style.top = (first + i) * ROW_HEIGHT + "px";
      node.onclick = () => {
        this.chosen = row;
        this.onChoose(row);
        this.paint();
      };
      return node;
    }));
  }
}

let kernel, chosenLine;

// weight is a row's time in the chosen state, or in all.
function weight(row) {
  const state = stateMenu.selectedIndex - 1;
  return state < 0 ? sum(row.time) : (row.time?.[state] ?? 0);
}

function bar(row, grid) {
  return data.states.flatMap((state, i) => {
    if (!row.time?.[i] || ![0, i + 1].includes(stateMenu.selectedIndex)) return [];
    const part = painted(element("span", {}), state);
    part.style.width = (100 * row.time[i]) / grid.longest + "%";
    return [part];
  });
}

function describe(row) {
  const parts = [row.text?.trim(), row.frames?.map(place).join(" inlined at ")];
  if (row.time) {
    const total = sum(row.time);
    parts.push(percent(total / sum(kernel.time)) + " of wave time" + (row.interval ? ` (${row.interval}% likely)` : ""));
    parts.push(data.states.flatMap((state, i) => (row.time[i] ? [`${state.name} ${percent(row.time[i] / total)}`] : [])).join(", "));
  }
  if (row.waitsFor) parts.push("waits for " + row.waitsFor);
  return parts.filter(Boolean).join(" · ");
}

const stateMenu = byId("state");
const share = {
  title: "share", width: "6.5ch", className: "number", largestFirst: true, key: weight,
  cell: (row) => (weight(row) ? percent(weight(row) / sum(kernel.time)) : ""),
};
const states = { title: "states", width: "14ch", className: "bar", largestFirst: true, key: weight, cell: bar };
const text = (title) => ({ title, width: "minmax(0, 1fr)", key: (row) => row.text, cell: (row) => row.text });

const source = new Grid(byId("source"), [
  { title: "line", width: "5.5ch", className: "number", key: (row) => row.frames[0][1], cell: (row) => String(row.frames[0][1] || "?") },
  share, states, text("source"),
], (row) => {
  chosenLine = row.frames[0];
  byId("detail").textContent = describe(row);
  showAssembly();
});

const assembly = new Grid(byId("assembly"), [
  { title: "offset", width: "8ch", className: "number", key: (row) => row.order, cell: (row) => row.offset ?? "" },
  share, states, text("instruction"),
  { title: "lanes", width: "6.5ch", className: "number", key: (row) => row.lanes ?? Infinity, cell: (row) => row.lanes?.toFixed(0) ?? "" },
  {
    title: "line", width: "20ch", key: (row) => (row.frames ? row.frames[0][0] * 2 ** 32 + row.frames[0][1] : Infinity),
    cell: (row) => (row.frames ? place(row.frames[0]) : ""),
  },
], chooseInstruction);

function chooseInstruction(row) {
  byId("detail").textContent = describe(row);
  if (!row.frames) return;
  byId("file").value = row.frames[0][0];
  showSource();
  source.reveal(source.rows.find((line) => sameFrame(line.frames[0], row.frames[0])));
}

function showSource() {
  if (!byId("file").value) return;
  const index = Number(byId("file").value);
  const lines = data.files[index].text;
  const rows = new Map(lines?.map((text, i) => [i + 1, { text, frames: [[index, i + 1]] }]));
  for (const row of kernel.lines.filter((row) => row.frames[0][0] === index)) {
    rows.set(row.frames[0][1], { ...row, text: rows.get(row.frames[0][1])?.text ?? "" });
  }
  byId("file-note").textContent = lines ? "" : "not found: give its folder with --source";
  source.show([...rows.values()]);
}

function showAssembly() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const rows = kernel.instructions.filter((row) =>
    words.every((word) => row.searchable.includes(word)) &&
    (stateMenu.selectedIndex === 0 || weight(row) > 0) &&
    (!chosenLine || row.frames?.some((frame) => sameFrame(frame, chosenLine))));
  byId("clear").hidden = !chosenLine;
  byId("clear").textContent = chosenLine ? place(chosenLine) + " ×" : "";
  byId("count").textContent = `${rows.length.toLocaleString("en")} of ${kernel.instructions.length.toLocaleString("en")}`;
  assembly.show(rows);
}

function stateRow(i) {
  const state = data.states[i];
  return element("tr", {},
    element("th", {}, painted(element("span", { className: "swatch" }), state), state.name),
    element("td", { className: "number" }, percent(kernel.time[i] / sum(kernel.time))),
    element("td", { className: "number quiet" }, kernel.intervals[i]),
    element("td", {}, `The wave is ${state.gist}. `, element("span", { className: "quiet" }, state.help)));
}

function showKernel() {
  kernel = data.kernels[byId("kernel").selectedIndex];
  chosenLine = null;
  kernel.instructions.forEach((row, order) => {
    row.order = order;
    row.searchable = [row.offset, row.text, ...(row.frames ?? []).map(place)].join(" ").toLowerCase();
  });
  byId("facts").replaceChildren(...kernel.facts.map((fact) => element("tr", {}, element("th", {}, fact.Label), element("td", {}, fact.Text))));
  byId("states").replaceChildren(...[...data.states.keys()].filter((i) => kernel.time[i]).sort((a, b) => kernel.time[b] - kernel.time[a]).map(stateRow));
  byId("figures").replaceChildren(...kernel.figures.map((figure) => element("img", { alt: figure.title, src: "data:image/svg+xml;base64," + figure.svg })));
  const files = new Set([...kernel.lines, ...kernel.instructions].flatMap((row) => (row.frames ? [row.frames[0][0]] : [])));
  byId("file").replaceChildren(...[...files].map((index) => element("option", { value: index }, data.files[index].path)));
  byId("source-pane").hidden = files.size === 0;
  showSource();
  showAssembly();
  const hottest = assembly.rows.reduce((best, row) => (weight(row) > weight(best) ? row : best), assembly.rows[0]);
  if (hottest) {
    assembly.reveal(hottest);
    chooseInstruction(hottest);
  }
}

byId("kernel").append(...data.kernels.map((k) => element("option", {}, `${k.share}  ${k.name}`)));
stateMenu.append(...["all states", ...data.states.map((state) => state.name)].map((name) => element("option", {}, name)));
byId("kernel").onchange = showKernel;
byId("file").onchange = showSource;
byId("filter").oninput = showAssembly;
stateMenu.onchange = () => {
  showSource();
  showAssembly();
};
byId("clear").onclick = () => {
  chosenLine = null;
  showAssembly();
};
showKernel();
