// The button that chooses light or dark.

import { button, setText } from "./dom.js";

const THEME = "shellkeep-theme";

function showTheme() {
  const theme = localStorage.getItem(THEME) ?? "auto";
  document.documentElement.dataset.theme = theme;
  setText(button("theme"), `Theme: ${theme}`);
}
button("theme").addEventListener("click", () => {
  const [own, other] = matchMedia("(prefers-color-scheme: dark)").matches ? ["dark", "light"] : ["light", "dark"];
  const order = ["auto", other, own, "auto"];
  localStorage.setItem(THEME, order[order.indexOf(localStorage.getItem(THEME) ?? "auto") + 1]);
  showTheme();
});
showTheme();
