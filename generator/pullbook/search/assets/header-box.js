// The search box in the header. It is on every page, so all that it does by itself is appear.
(() => {
  "use strict";

  const { element, load } = pullbook.site;
  const header = document.querySelector(".md-header__inner");
  if (!header || header.querySelector(".pb-find")) return;

  const SCRIPTS = ["words", "store", "highlight", "results", "query", "lookup", "engine", "suggestions"];
  const input = element("input", {
    class: "pb-find__input",
    type: "search",
    placeholder: "Search",
    "aria-label": "Search",
    role: "combobox",
    "aria-autocomplete": "list",
    "aria-expanded": "false",
    "aria-keyshortcuts": "/",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  const box = element("form", { class: "pb-find", role: "search", "aria-label": "Site" }, input);
  header.insertBefore(box, header.querySelector(".md-header__source"));

  let starting;
  function start() {
    starting ??= Promise.all(
      SCRIPTS.map((name) => pullbook[name] ?? load(`${name}.js`, { inOrder: true })),
    ).then(
      () => pullbook.suggestions.attach(box, input),
      () => (starting = null),
    );
    return starting;
  }

  input.addEventListener("focus", start);
  box.addEventListener("submit", async (event) => {
    event.preventDefault();
    const suggestions = await start();
    if (suggestions) suggestions.choose();
    else location.assign(pullbook.site.searchPage({ q: input.value }));
  });
})();
