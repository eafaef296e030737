// The results that drop down from the header's box.
pullbook.views.suggestions = (() => {
  const { element, fill, searchPage } = pullbook.site;
  const { latest, failure } = pullbook.view;
  const { engine, facets, filterNotices, names, notices, query, results, store } = pullbook;
  const { option } = results;

  const SHOWN = 7;
  const NAMES = 2;
  const CLOSE = 4;
  const ADVICE = "No results. Try fewer words, the start of a word, or a number such as #123.";

  const pageOption = (typed, words) =>
    element("a", { class: "pb-find__option pb-find__all", href: searchPage(typed) }, words);

  function tryOption(other) {
    const words = element("span", {}, notices.tryWords(other, element("b", {}, other.label)));
    return element("a", { class: "pb-find__option pb-find__try", href: searchPage(other.text) }, words);
  }

  /** The `message` and `sentences` to say, the `options` to offer, which is `chosen`, and the answering `named`. */
  async function answer(typed) {
    if (!typed.trim()) {
      const message = "Find a word, number, author or identifier.";
      return { message, options: [pageOption("", "Browse and filter everything")] };
    }
    const parsed = query.parse(typed);
    const [found, named] = await Promise.all([engine.search(parsed), names.find(parsed)]);
    const [rows, { tries, close, ...said }, ofFilters] = await Promise.all([
      store.rows(found.numbers(0, SHOWN)),
      notices.about(parsed, found, CLOSE),
      filterNotices.nodes(parsed, found, searchPage),
    ]);
    const sentences = [...ofFilters, ...said.sentences];
    const rest = pageOption(typed, found.size > SHOWN ? `See all ${results.digits(found.size)} results` : "Open the search page");
    const near = close.rows.map((row) => option(row, row.clauses));
    if (rows.length) {
      const options = [...rows.map((row) => option(row, found.clauses)), ...tries.map(tryOption), ...near, rest];
      return { message: results.total(found), sentences, options, named };
    }
    const options = [...tries.map(tryOption), ...near, rest];
    const none = facets.isUnsure(found) ? `${filterNotices.UNSURE}.` : "No results.";
    const nothing = named.names.length ? "No entry has these words." : sentences.length ? none : ADVICE;
    // Enter must not open an entry that is no match, before the reader has seen that it is none.
    const chosen = tries.length || !close.rows.length ? 0 : -1;
    return { message: close.rows.length ? `${none} ${close.heading}:` : nothing, sentences, options, named, chosen };
  }

  function attach(box, input) {
    const status = element("p", { class: "pb-find__status", role: "status" });
    const list = element("div", { id: "pb-find-options", role: "listbox", "aria-label": "Results" });
    const answers = element("div", { "aria-live": "polite" });
    const notes = element("div", { class: "pb-notices", "aria-live": "polite" });
    const panel = element("div", { class: "pb-find__panel", hidden: true }, answers, notes, status, list);
    box.append(panel);
    input.setAttribute("aria-controls", list.id);
    let active = 0;
    let updating;

    function setOpen(open) {
      panel.hidden = !open;
      input.setAttribute("aria-expanded", open);
    }

    function activate(place) {
      const options = [...list.children];
      active = (place + options.length) % options.length;
      for (const each of options) each.ariaSelected = String(each === options[active]);
      input.setAttribute("aria-activedescendant", options[active].id);
      options[active].scrollIntoView({ block: "nearest" });
    }

    const update = latest(async (isCurrent) => {
      const failed = (error) => ({ message: failure(error), options: [pageOption(input.value, "Open the search page")] });
      const { message, sentences, options, named, chosen = 0 } = await answer(input.value).catch(failed);
      if (!isCurrent()) return;
      for (const [at, each] of options.entries()) {
        Object.assign(each, { id: `pb-find-${at}`, role: "option", tabIndex: -1 });
      }
      fill(answers, named && names.nodes(named, NAMES));
      fill(notes, sentences);
      fill(status, message);
      fill(list, options);
      setOpen(document.activeElement === input);
      activate(chosen);
      panel.scrollTop = list.scrollTop = 0; // a long answer is read from its start
    });
    const refresh = () => (updating = update());

    function onKey(event) {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.isComposing || (!step && event.key !== "Escape")) return;
      event.preventDefault();
      if (step) return panel.hidden ? refresh() : activate(active + step);
      input.value = "";
      input.blur();
    }

    input.addEventListener("input", refresh);
    input.addEventListener("focus", refresh);
    input.addEventListener("blur", () => setOpen(false));
    input.addEventListener("keydown", onKey);
    // iOS leaves the focus where it is after a tap on plain text.
    addEventListener("pointerdown", ({ target }) => box.contains(target) || input.blur());
    // The box keeps the focus while a result is pressed, or the panel would close under the pointer.
    panel.addEventListener("mousedown", (event) => event.preventDefault());
    list.addEventListener("click", ({ ctrlKey, metaKey }) => ctrlKey || metaKey || input.blur());
    store.manifest().catch((error) => fill(status, failure(error)));
    refresh();

    /** Open the active result, once the results have caught up with the typing. */
    return { choose: () => updating.then(() => list.querySelectorAll("a")[active]?.click()) };
  }

  return attach;
})();
