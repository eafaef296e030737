// The search box in the header. It is on every page, so it loads nothing until it is used.
(() => {
  "use strict";

  const { element, start, searchPage, textBox } = pullbook.site;
  const header = document.querySelector(".md-header__inner");
  if (!header || header.querySelector(".pb-find")) return;

  const input = textBox({
    class: "pb-find__input",
    type: "search",
    placeholder: "Search",
    "aria-label": "Search",
    role: "combobox",
    "aria-autocomplete": "list",
    "aria-expanded": "false",
    "aria-keyshortcuts": "/",
  });
  const box = element("form", { class: "pb-find", role: "search", "aria-label": "Site" }, input);
  header.insertBefore(box, header.querySelector(".md-header__source"));

  // A phone's keyboard covers the page without making it shorter.
  const fit = () => box.style.setProperty("--pb-visible-height", `${visualViewport.height}px`);
  visualViewport.addEventListener("resize", fit);

  let starting;
  const suggestions = () => (starting ??= start("suggestions", box, input).catch(() => (starting = null)));

  input.addEventListener("focus", suggestions);
  box.addEventListener("submit", async (event) => {
    event.preventDefault();
    const started = await suggestions();
    if (started) started.choose();
    else location.assign(searchPage(input.value));
  });
})();
