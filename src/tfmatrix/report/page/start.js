
const COPIED_MILLISECONDS = 1500;

async function copy(button, text) {
  const label = (button.dataset.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard.
    button.textContent = "Copy it by hand";
  }
  setTimeout(() => (button.textContent = label), COPIED_MILLISECONDS);
}

function forgetCell() {
  // Not location.hash = "", which would scroll to the top.
  if (location.hash.includes("test=")) history.replaceState(null, "", location.href.split("#")[0]);
}

document.addEventListener("click", ({ target, offsetX }) => {
  const isBackdrop = target.matches("dialog") && offsetX < 0;
  if (target.matches(".copy")) copy(target, target.nextElementSibling.textContent);
  if (target.matches(".copy-link")) copy(target, location.href);
  if (target.matches(".close") || isBackdrop) {
    forgetCell();
    byId("cell").close();
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input[type=search]") && !byId("cell").open) {
    event.preventDefault();
    byId("search").focus();
  }
});

byId("cell").addEventListener("cancel", forgetCell);
byId("theme").addEventListener("change", ({ target }) => {
  document.documentElement.dataset.theme = target.value;
});
window.addEventListener("hashchange", showCellOfAddress);

new Grid();
showCellOfAddress();
if (byId("ops")) startKernels();
