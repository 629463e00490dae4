const [table, search, shown, more] = ["students", "search", "shown", "more"].map((id) => document.getElementById(id));
const rows = [...table.tBodies[0].rows].map((element) => {
  const cells = [...element.children].map((cell) => cell.textContent);
  element.hidden = false;
  return { element, cells, text: cells.slice(0, 4).join(" ").toLowerCase() };
});
const collator = new Intl.Collator(undefined, { numeric: true });
let limit = PAGE_SIZE;

function drawRows() {
  const query = search.value.trim().toLowerCase();
  const found = rows.filter((row) => row.text.includes(query));
  table.tBodies[0].replaceChildren(...found.slice(0, limit).map((row) => row.element));
  shown.textContent = `Showing ${Math.min(limit, found.length)} of ${rows.length}`;
  more.hidden = found.length <= limit;
}

table.querySelectorAll("th").forEach((header, column) => {
  header.addEventListener("click", () => {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const toNumber = (row) => (/^\d/.test(row.cells[column]) ? Number(row.cells[column]) : -1);
    const byNumber = (a, b) => toNumber(a) - toNumber(b);
    const byText = (a, b) => collator.compare(a.cells[column], b.cells[column]);
    const compare = header.classList.contains("number") ? byNumber : byText;
    rows.sort((a, b) => sign * compare(a, b));
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    drawRows();
  });
});
search.addEventListener("input", drawRows);
more.addEventListener("click", () => {
  limit += PAGE_SIZE;
  drawRows();
});
drawRows();
