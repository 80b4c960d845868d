// Paper cannot be unfolded, so every panel is open while the page is printed.

let foldedPanels = [];
addEventListener("beforeprint", () => {
  foldedPanels = [...document.querySelectorAll("details:not([open])")];
  for (const panel of foldedPanels) panel.open = true;
});
addEventListener("afterprint", () => {
  for (const panel of foldedPanels) panel.open = false;
});
