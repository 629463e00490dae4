// Keyboard shortcuts and conveniences. Every action also works without this script.
const markForm = document.getElementById("mark");
let isDirty = Boolean(markForm?.dataset.unsaved);

function showTotal() {
  const maximum = Number(markForm.dataset.maximum);
  const checked = [...markForm.querySelectorAll("[name=item]:checked")];
  const sum = checked.reduce((total, box) => total + Number(box.dataset.points), maximum);
  const exact = markForm.elements.points.value.trim();
  document.getElementById("total").textContent = exact || Math.max(0, Math.min(sum, maximum)) / 100;
}

if (markForm) {
  showTotal();
  markForm.addEventListener("input", () => {
    isDirty = true;
    showTotal();
  });
  markForm.addEventListener("submit", () => (isDirty = false));
  addEventListener("beforeunload", (event) => isDirty && event.preventDefault());
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  const isControl = event.target.matches("a, button, summary");
  if (event.key === "Escape" && isTyping) event.target.blur();
  if (markForm && event.key === "Enter" && (event.ctrlKey || event.metaKey || !(isTyping || isControl))) {
    event.preventDefault();
    if (!event.repeat) document.getElementById("save").click();
    return;
  }
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  if (target.matches("textarea, input:not([type=checkbox])")) target.focus();
  else if (isDirty && event.key === "n") document.getElementById("save").click();
  else target.click();
});

// A click on a line's number starts a comment on it.
document.addEventListener("click", (event) => {
  const form = document.getElementById("comment");
  const line = event.target.closest(".source[data-file] > i");
  if (!form || !line || event.target !== line || event.offsetX > 50) return;
  form.elements.file.value = line.parentElement.dataset.file;
  form.elements.line.value = [...line.parentElement.querySelectorAll(":scope > i")].indexOf(line) + 1;
  form.elements.text.focus();
});
