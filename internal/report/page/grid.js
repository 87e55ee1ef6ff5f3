/* exported element, Grid */

// Children that are strings become text nodes, so nothing from a capture is ever parsed as HTML.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(Infinity));
  return node;
}

const CHUNK_ROWS = 100;
const LINE_HEIGHT = 20; // as in profile.css
// Up to here every row is in the document, where the browser's own search finds it.
const EAGER_ROWS = 2000;

// A Grid is a sortable table whose rows wrap and work by keyboard. A long one makes its rows in
// chunks as they come into view, and keeps them, so that a selection outlasts scrolling.
class Grid {
  // onChoose(row, passing) is told whether the keyboard is only passing over the row.
  constructor(node, columns, { onChoose, onSort, isIdle }) {
    Object.assign(this, { node, columns, onChoose, isIdle, rows: [], chosen: null });
    this.headers = columns.map((column) =>
      element("div", { role: "columnheader", className: column.numeric ? "number" : "" },
        element("button", { onclick: () => onSort(this.nextOrder(column)) }, column.title)));
    this.body = element("div", { role: "rowgroup", onkeydown: (event) => this.press(event) });
    this.watcher = new IntersectionObserver(
      (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => this.fill(entry.target)),
      { root: node, rootMargin: "400px" });
    node.style.setProperty("--columns", columns.map((column) => column.width).join(" "));
    node.append(element("div", { className: "head", role: "row" }, this.headers), this.body);
  }

  // An order is a column's title, after a minus if the largest comes first.
  nextOrder(column) {
    const descending = column === this.sortBy ? !this.descending : column.largestFirst;
    return (descending ? "-" : "") + column.title;
  }

  show(rows, order = "") {
    this.descending = order.startsWith("-");
    this.sortBy = this.columns.find((column) => column.title === order.replace("-", "")) ?? this.columns[0];
    const sign = this.descending ? -1 : 1;
    this.rows = rows
      .map((row) => [this.sortBy.key(row), row])
      .sort(([a], [b]) => sign * (a < b ? -1 : a > b ? 1 : 0))
      .map(([, row]) => row);
    this.columns.forEach((column, i) => {
      this.headers[i].ariaSort = column !== this.sortBy ? "none" : this.descending ? "descending" : "ascending";
    });
    this.watcher.disconnect();
    this.body.replaceChildren();
    this.chosen = this.tabStop = null;
    for (let first = 0; first < rows.length; first += CHUNK_ROWS) {
      const chunk = this.body.appendChild(element("div", { role: "none", first }));
      chunk.style.height = Math.min(CHUNK_ROWS, rows.length - first) * LINE_HEIGHT + "px";
      if (rows.length <= EAGER_ROWS) this.fill(chunk);
      else this.watcher.observe(chunk);
    }
    this.node.scrollTop = 0;
    if (rows.length) this.setTabStop(this.nodeAt(0));
  }

  fill(chunk) {
    if (!chunk || chunk.firstChild) return;
    this.watcher.unobserve(chunk);
    chunk.style.height = "";
    chunk.append(...this.rows.slice(chunk.first, chunk.first + CHUNK_ROWS).map((row, i) => {
      const cells = this.columns.map((column) =>
        element("div", { role: "gridcell", className: column.numeric ? "number" : (column.className ?? "") }, column.cell(row)));
      // The row's links are also in the details below, where the Tab key reaches them.
      for (const link of cells.flatMap((cell) => [...cell.querySelectorAll("a")])) link.tabIndex = -1;
      const className = this.isIdle(row) ? "row idle" : "row";
      const onclick = (event) => {
        if (!event.target.closest("a") && getSelection().isCollapsed) this.onChoose(row, false);
      };
      return element("div", { role: "row", className, tabIndex: -1, index: chunk.first + i, onclick }, cells);
    }));
  }

  // Its neighbours are made too, so that they do not push the row away as they come into view.
  nodeAt(index) {
    const chunk = this.body.children[Math.floor(index / CHUNK_ROWS)];
    [chunk.previousSibling, chunk, chunk.nextSibling].forEach((near) => this.fill(near));
    return chunk.children[index % CHUNK_ROWS];
  }

  setTabStop(node) {
    if (this.tabStop) this.tabStop.tabIndex = -1;
    this.tabStop = node;
    node.tabIndex = 0;
  }

  // mark highlights a row, or none, and scrolls the grid to it if it is out of sight.
  mark(row) {
    const index = this.rows.indexOf(row);
    if (this.chosen) this.chosen.ariaSelected = "false";
    this.chosen = index < 0 ? null : this.nodeAt(index);
    if (!this.chosen) return;
    this.chosen.ariaSelected = "true";
    this.setTabStop(this.chosen);
    const top = this.chosen.offsetTop - this.node.scrollTop;
    if (top < LINE_HEIGHT || top + this.chosen.offsetHeight > this.node.clientHeight) {
      this.node.scrollTop = this.chosen.offsetTop - this.node.clientHeight / 2;
    }
  }

  focus() {
    this.tabStop?.focus({ preventScroll: true });
  }

  press(event) {
    const page = Math.floor(this.node.clientHeight / LINE_HEIGHT) - 2;
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity, Enter: 0, " ": 0 };
    const step = steps[event.key];
    if (step === undefined || event.target.role !== "row" || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(event.target.index + step, this.rows.length - 1));
    this.onChoose(this.rows[index], step !== 0);
    this.focus();
    this.tabStop.scrollIntoView({ block: "nearest" });
  }
}
