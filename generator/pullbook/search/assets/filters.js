// The search page's filters. Each loads its counts only when they are on show.
pullbook.filters ??= (() => {
  "use strict";

  const { element } = pullbook.site;
  const { canonical, isWithin } = pullbook.facets;
  const { refill, menu, checklist, toggleButton } = pullbook.menus;
  const { KINDS, STATES, capitalised, kindLabel, releaseName } = pullbook.results;

  const DAY = 86_400_000;
  const PINNED = new Map([
    ["yes", "In your version"],
    ["partly", "Partly in your version"],
    ["no", "Not in your version"],
  ]);

  const leadsSomewhere = ({ count, chosen }) => count || chosen;
  const byCount = (a, b) => b.count - a.count || a.label.localeCompare(b.label);
  const asListed = (values) => (a, b) => values.indexOf(a.key) - values.indexOf(b.key);
  const newestVersionFirst = (a, b) =>
    (b.key === "unreleased") - (a.key === "unreleased") ||
    b.key.localeCompare(a.key, "en", { numeric: true });

  /** The date ranges on offer, each as a list of filters. */
  function periods() {
    const past = (days) => ({
      label: `Past ${days} days`,
      bounds: [["since", new Date(Date.now() - days * DAY).toISOString().slice(0, 10)]],
    });
    const year = (ago) => {
      const label = String(new Date().getUTCFullYear() - ago);
      return { label, bounds: ["since", "until"].map((name) => [name, label]) };
    };
    return [...[7, 30, 90].map(past), ...[0, 1, 2].map(year)];
  }

  /** A value in words. */
  function labelOf(manifest, name, value) {
    const key = canonical(manifest, name, value);
    if (name === "project") return manifest.projects.find(({ slug }) => slug === key)?.name ?? value;
    if (name === "kind" || name === "state") return capitalised(key);
    return name === "release" ? releaseName(value) : value;
  }

  /**
   * Build the controls. `onChange(filters)` is called with the list of [name, value] that the reader wants.
   * Call `show` with the list in use and the engine's answer to it.
   */
  function create(manifest, onChange, onFailure) {
    let inUse = [];
    let found = null;

    // A second click may come before the answer to the first.
    const change = (filters) => onChange((inUse = filters));
    const keyOf = (name, value) => canonical(manifest, name, value);
    const spellings = (name, key) => (name === "author" ? [key, key.replace(/\[bot]$/, "")] : [key]);
    const is = (name, key) => (filter) =>
      filter[0] === name && spellings(name, key).includes(keyOf(...filter));
    const without = (test) => inUse.filter((filter) => !test(filter));
    const uses = (...names) => inUse.some(([name]) => names.includes(name));

    /** Run `draw` with a column's counts, unless a newer answer has come by then. */
    function withCounts(column, draw) {
      const asked = found;
      asked?.counts(column).then((counts) => asked === found && draw(counts), onFailure);
    }

    /** The values that lead somewhere, and those already chosen. */
    function optionsOf(name, counts) {
      const all = [...counts].map(([key, { value, count }]) => {
        const chosen = inUse.some(is(name, key));
        const toggle = () =>
          change(inUse.some(is(name, key)) ? without(is(name, key)) : [...inUse, [name, value]]);
        return { key, count, chosen, toggle, label: labelOf(manifest, name, value) };
      });
      return all.filter(leadsSomewhere);
    }

    function listMenu(name, order) {
      const list = checklist(capitalised(name));
      const draw = () => withCounts(name, (counts) => list.show(optionsOf(name, counts).sort(order)));
      return asControl(menu(capitalised(name), draw, list.nodes), draw, name);
    }

    function asControl({ node, isOpen, setActive }, draw, ...names) {
      const update = () => {
        setActive(uses(...names));
        if (isOpen()) draw();
      };
      return { node, update };
    }

    function dateMenu() {
      const spans = element("div", { class: "pb-menu__list" });
      const fields = ["since", "until"].map(dateField);
      const draw = () => {
        for (const field of fields.filter((each) => each !== document.activeElement)) {
          field.value = inUse.find(([name, value]) => name === field.name && value.length === 10)?.[1] ?? "";
        }
        withCounts("day", (counts) => {
          const options = periods().map((period) => periodOption(period, counts));
          refill(
            spans,
            options.filter(leadsSomewhere).map((option) => toggleButton(option, "pb-menu__option")),
          );
        });
      };
      const labelled = fields.map((field) =>
        element("label", { class: "pb-menu__date" }, capitalised(field.name), field),
      );
      return asControl(menu("Date", draw, spans, labelled), draw, "since", "until");
    }

    function dateField(name) {
      const field = element("input", {
        class: "pb-field",
        type: "date",
        name,
        min: "1970-01-01",
        max: "9999-12-31",
      });
      // A year that is still being typed is out of range.
      field.onchange = () =>
        field.validity.valid &&
        change([...without(([other]) => other === name), ...(field.value ? [[name, field.value]] : [])]);
      return field;
    }

    function periodOption({ label, bounds }, counts) {
      const undated = without(([name]) => name === "since" || name === "until");
      const chosen =
        inUse.length - undated.length === bounds.length && bounds.every((bound) => inUse.some(is(...bound)));
      const count = [...counts].reduce(
        (sum, [day, each]) => sum + (isWithin(day, bounds) ? each.count : 0),
        0,
      );
      return {
        key: label,
        label,
        count,
        chosen,
        toggle: () => change(chosen ? undated : [...undated, ...bounds]),
      };
    }

    function buttonRow(name, order, contentOf) {
      const node = element("div", {
        class: `pb-toggles pb-toggles--${name}`,
        role: "group",
        "aria-label": capitalised(name),
      });
      const button = (option) => toggleButton(option, "pb-button", contentOf(option));
      const draw = (counts) => refill(node, optionsOf(name, counts).sort(order).map(button));
      return { node, update: () => withCounts(name, draw) };
    }

    /** A chip for each filter in use, which removes it. */
    function chips() {
      const node = element("div", { class: "pb-chosen" });
      const chip = (filter) => {
        const [name, value] = filter;
        const words =
          name === "followed" && keyOf(...filter) === "1"
            ? "Followed"
            : (name === "pinned" && PINNED.get(keyOf(...filter))) ||
              `${capitalised(name)}: ${labelOf(manifest, name, value)}`;
        const onclick = () => change(without(is(name, keyOf(...filter))));
        return element(
          "button",
          { class: "pb-chosen__chip", "aria-label": `Remove ${words}`, "data-key": "chip", onclick },
          words,
        );
      };
      const clear = element("button", { class: "pb-link", onclick: () => change([]) }, "Clear filters");
      return { node, update: () => refill(node, inUse.map(chip), inUse.length > 1 && clear) };
    }

    const builders = {
      project: () => listMenu("project", asListed(manifest.projects.map(({ slug }) => slug))),
      state: () => listMenu("state", asListed(STATES)),
      release: () => listMenu("release", newestVersionFirst),
      component: () => listMenu("component", byCount),
      label: () => listMenu("label", byCount),
      author: () => listMenu("author", byCount),
      day: dateMenu,
      followed: () => buttonRow("followed", byCount, () => "Followed"),
      pinned: () => buttonRow("pinned", asListed([...PINNED.keys()]), ({ key }) => PINNED.get(key)),
      kind: () => buttonRow("kind", asListed(KINDS), ({ key }) => kindLabel(key)),
    };
    const offered = Object.keys(builders).filter((column) => manifest.columns[column]?.varies);
    const controls = offered.map((column) => builders[column]());
    const chosen = chips();

    function show(filters, answer) {
      [inUse, found] = [filters, answer];
      for (const control of [...controls, chosen]) control.update();
    }

    const bar = element(
      "div",
      { class: "pb-filters", role: "group", "aria-label": "Filters" },
      controls.map(({ node }) => node),
    );
    return { bar, chips: chosen.node, show };
  }

  return { create };
})();
