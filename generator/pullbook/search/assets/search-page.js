// The search page. Its address holds all of its state, so a link or Back brings the same view.
pullbook.views.search = (root) => {
  const { element, fill, page, searchPage, textBox } = pullbook.site;
  const { latest, followAddress, setAddress, remember, remembered, failure } = pullbook.view;
  const { engine, facets, filterNotices, menus, names, notices, query, results, store } = pullbook;
  const { code, paragraph } = results;

  const GLIMPSE = 4;
  const FIRST = 20;
  const MORE = 50;
  const NAMES = 3;
  const CLOSE = 10;
  // kind:fix, author:"Ada Lo, or only kind:
  const FILTER = new RegExp(`(?<!\\S)-?(?:${facets.NAMES.join("|")}|is):(?:["“][^"”]*["”]?|\\S*)`, "gi");

  const input = textBox({
    class: "pb-field pb-query",
    type: "search",
    placeholder: "Words, #123, a commit or kind:fix",
    "aria-label": "Search entries",
    "aria-keyshortcuts": "/",
  });
  const form = element("form", { role: "search", "aria-label": "Entries" }, input);
  const status = element("span", { class: "pb-total", role: "status" }, "Loading…");
  const summary = element("div", { class: "pb-summary" }, status);
  const list = element("ol", { class: "pb-results" });
  const ending = element("div", { class: "pb-ending" });
  const answers = element("div", { "aria-live": "polite" });
  const notes = element("div", { class: "pb-notices", "aria-live": "polite" });
  const close = element("div", { class: "pb-nearby" });
  fill(root, form, answers, summary, notes, list, close, ending);

  const links = () => [...list.querySelectorAll("a")];
  const itemsOf = (rows, { clauses }) => rows.map((row) => results.item(row, clauses));
  const fail = (error) => void fill(status, failure(error));
  let filters; // the controls, once the manifest has said which there are
  let updating;
  let typing; // the edit of a filter in the box

  const addressFilters = () =>
    [...new URLSearchParams(location.search)].filter(
      ([name, value]) => value && facets.NAMES.includes(name),
    );

  const refresh = () => (updating = update());
  const parametersOf = (typed, chosen) => [...(typed ? [["q", typed]] : []), ...chosen];

  function setState(typed, chosen, step) {
    setAddress(parametersOf(typed, chosen), step);
    refresh();
  }

  /** Words replace the address. The keys that type or alter one filter are together a step that Back undoes. */
  function onTyping() {
    const [before, typed] = [new URLSearchParams(location.search).get("q") ?? "", input.value];
    const isOneKey = Math.abs(typed.length - before.length) <= 1;
    if (String(before.match(FILTER)) === String(typed.match(FILTER))) typing = null;
    else if (!typing || !isOneKey) {
      typing = {};
      // Until its colon came, the filter's name was a word. Back should not search for that.
      const unnamed = typed.replace(FILTER, (filter) => (filter.endsWith(":") ? "" : filter));
      if (isOneKey && typed.length > before.length && unnamed !== typed) {
        setAddress(parametersOf(unnamed.trim(), addressFilters()));
      }
    }
    setState(typed, addressFilters(), typing);
  }

  /** A change made with a control is a step that Back undoes. Typed filters leave the box and become chips. */
  async function choose(chosen, edit) {
    const byKeyboard = document.activeElement.matches(":focus-visible");
    input.value = query.parse(input.value).text;
    setState(input.value, chosen, edit ?? true);
    await updating;
    if (byKeyboard && document.activeElement === document.body) input.focus(); // the control is gone
  }

  const update = latest(async (isCurrent) => {
    const parsed = query.parse(input.value);
    parsed.filters.unshift(...addressFilters());
    try {
      const manifest = await store.manifest();
      const [found, named] = await Promise.all([engine.search(parsed), names.find(parsed)]);
      if (!filters) addFilters(manifest);
      // Each row may be a file of its own, so an empty page shows a few while the rest load.
      const early = !list.firstChild && found.size > FIRST ? GLIMPSE : 0;
      const glimpse = await store.rows(found.numbers(0, early));
      if (!isCurrent()) return;
      fill(answers, names.nodes(named, NAMES));
      list.append(...itemsOf(glimpse, found));
      const [rows, said, ofFilters] = await Promise.all([
        store.rows(found.numbers(early, remembered().shown ?? FIRST)),
        notices.about(parsed, found, CLOSE, refresh),
        filterNotices.nodes(parsed, found, searchPage),
      ]);
      if (!isCurrent()) return;
      fill(notes, ofFilters, notices.onPage(said));
      fill(close, notices.closeList(said.close));
      const none = facets.isUnsure(found) ? filterNotices.UNSURE : named.names.length && "No entry has these words";
      fill(status, (!found.size && none) || results.total(found));
      if (!early) fill(list);
      list.append(...itemsOf(rows, found));
      fill(ending, rows.length ? moreButton(found) : advice(found, parsed, named));
      filters.show(parsed.filters, found);
      return found;
    } catch (error) {
      if (isCurrent()) fail(error);
    }
  });

  function addFilters(manifest) {
    filters = pullbook.filters.create(manifest, choose, fail);
    form.after(filters.bar);
    status.after(filters.chips, filters.sorter);
  }

  function moreButton(found) {
    const shown = list.children.length;
    const next = found.numbers(shown, shown + MORE);
    const button = element("button", { class: "pb-button" }, `Show ${next.length} more`);
    button.onclick = async () => {
      const rows = await store.rows(next).catch(fail);
      if (!rows || !button.isConnected) return;
      list.append(...itemsOf(rows, found));
      remember({ shown: list.children.length });
      fill(ending, moreButton(found));
      links()[shown].focus({ preventScroll: true });
    };
    return next.length > 0 && button;
  }

  function advice(found, parsed, named) {
    const hidden = found.withoutFilters();
    if (hidden) {
      const clear = element("button", { class: "pb-link", onclick: filters.clear }, "clear the filters");
      return paragraph(
        `Nothing ${facets.isUnsure(found) ? "is known to pass" : "passes"} these filters. Remove one, or `,
        clear,
        ` to see ${results.counted(hidden, "result")}.`,
      );
    }
    if (named.names.length + named.caveats.length) return null;
    if (!parsed.text) return paragraph("This changelog has no entries yet.");
    if (parsed.clauses.some(({ isReference }) => isReference)) return null;
    return paragraph(
      "Try fewer words, the start of a word, or a number such as ",
      code("#123"),
      ".",
    );
  }

  input.addEventListener("input", onTyping);

  // Enter opens the one entry that was asked for, and otherwise steps into the list.
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const found = await updating;
    const [row] = found?.sought === undefined ? [] : await store.rows([found.sought]);
    const link = row && links().find(({ href }) => href === page(row.url));
    if (link) link.click();
    else (links()[0] ?? notes.querySelector("a") ?? close.querySelector("a"))?.focus();
  });

  menus.arrowKeys(root, () => [
    input,
    ...answers.querySelectorAll("a"),
    ...notes.querySelectorAll("a, button"),
    ...links(),
    ...close.querySelectorAll("a"),
    ...ending.querySelectorAll("button"),
  ]);
  root.addEventListener("keydown", ({ key, target, isComposing }) => {
    // In the box itself the browser clears the text.
    if (key === "Escape" && !isComposing && target !== input) input.focus();
  });

  followAddress(root, (parameters) => {
    input.value = parameters.get("q") ?? "";
    typing = null;
    return refresh();
  });
};
