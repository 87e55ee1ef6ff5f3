"use strict";

const table = document.getElementById("points");
const headings = [...table.tHead.rows[0].cells];
const rows = [...table.tBodies[0].rows];
const filter = document.getElementById("filter");
const collator = new Intl.Collator("en", { numeric: true });

// A cell that has a key sorts by that number, and before those that have none in either direction.
function compare(a, b, sign) {
  const [x, y] = [a.dataset.key, b.dataset.key];
  if (x && y) return sign * (x - y);
  if (x || y) return x ? -1 : 1;
  return sign * collator.compare(a.textContent, b.textContent);
}

function sort(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const column = heading.cellIndex;
  for (const other of headings) other.ariaSort = "none";
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  table.tBodies[0].append(...rows.toSorted((a, b) => compare(a.cells[column], b.cells[column], sign)));
}

// KEY=VALUE asks for that very value in one column. Any other word may stand anywhere in the row.
function matches(row, word) {
  const texts = [...row.cells].map((cell) => cell.textContent.toLowerCase());
  const [key, ...value] = word.split("=");
  const column = headings.findIndex((heading) => heading.textContent.toLowerCase().split(" (")[0] === key);
  return column >= 0 && value.length ? texts[column] === value.join("=") : texts.some((text) => text.includes(word));
}

function narrow() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const row of rows) row.hidden = !words.every((word) => matches(row, word));
  document.getElementById("count").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

for (const heading of headings) {
  heading.firstChild.onclick = () => sort(heading);
  heading.classList.toggle("number", rows.some((row) => row.cells[heading.cellIndex].dataset.key));
}
filter.oninput = narrow;
narrow();
