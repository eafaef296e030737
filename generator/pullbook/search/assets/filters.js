// The search page's filters. Each loads its counts only when they are on show.
pullbook.filters ??= (() => {
  const { element } = pullbook.site;
  const { facets, menus, order, refs } = pullbook;
  const { canonical, isWithin } = facets;
  const { refill, menu, checklist, toggleButton } = menus;
  const { KINDS, STATES, capitalised, kindLabel, releaseName } = pullbook.results;

  const DAY = 86_400_000;
  // The filters whose values are no words, each with its buttons.
  const SWITCHES = {
    followed: new Map([["1", "Followed"]]),
    mine: new Map([["1", "Changes code you use"]]),
    pinned: new Map([
      ["yes", "In your version"],
      ["partly", "Partly in your version"],
      ["no", "Not in your version"],
    ]),
  };

  const leadsSomewhere = ({ count, chosen }) => count || chosen;
  const byCount = (a, b) => b.count - a.count || a.label.localeCompare(b.label);
  const asListed = (values) => (a, b) => values.indexOf(a.key) - values.indexOf(b.key);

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

  /** The day at which `since` starts, or `until` ends: 2026-02-28 for `until:2026-02`. The narrowest counts. */
  function boundOf(name, filters) {
    const dayOf = ([, date]) => {
      const [year, month, day] = date.split("-").map(Number);
      const last = new Date(Date.UTC(year, month ?? 12, 0)).getUTCDate();
      const rest = name === "since" ? [month ?? 1, day ?? 1] : [month ?? 12, day ?? last];
      return [date.slice(0, 4), ...rest.map((part) => String(part).padStart(2, "0"))].join("-");
    };
    const days = filters.filter((filter) => filter[0] === name && facets.isDate(filter[1])).map(dayOf);
    return days.sort().at(name === "since" ? -1 : 0) ?? "";
  }

  /** A value in words. */
  function labelOf(manifest, name, value) {
    const key = canonical(manifest, name, value);
    if (name === "project") return manifest.projects.find(({ slug }) => slug === key)?.name ?? value;
    if (name === "kind" || name === "state") return capitalised(key);
    return name === "release" ? releaseName(value) : value;
  }

  /**
   * Build the controls. `onChange(filters)` is called with the list of [name, value] that the reader wants,
   * and with the edit that it is part of, if several changes are one step.
   * Call `show` with the list in use and the engine's answer to it.
   */
  function create(manifest, onChange, onFailure) {
    let inUse = [];
    let found = null;

    // A second click may come before the answer to the first.
    function change(filters, edit) {
      inUse = filters;
      onChange(filters, edit);
    }
    const keyOf = (name, value) => canonical(manifest, name, value);
    const spellings = (name, key) => (name === "author" ? [key, key.replace(/\[bot]$/, "")] : [key]);
    const is = (name, key) => (filter) =>
      filter[0] === name && spellings(name, key).includes(keyOf(...filter));
    const without = (test) => inUse.filter((filter) => !test(filter));
    const named = (name) => (filter) => filter[0] === name;
    const isSort = (filter) => filter[0] === "sort" && order.SORTS.includes(keyOf(...filter));
    const clear = () => change(inUse.filter(isSort));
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
      const list = checklist(name);
      const draw = () => withCounts(name, (counts) => list.show(optionsOf(name, counts).sort(order)));
      return asControl(menu(capitalised(name), draw, list.nodes), draw, name);
    }

    /** Each repository's options for releases. A tag that another has too is spelled with its repository. */
    function releaseOptions(repositories, refsOf) {
      const uses = new Map();
      for (const { name } of repositories.flatMap((each) => each.refs)) {
        uses.set(name.toLowerCase(), (uses.get(name.toLowerCase()) ?? 0) + 1);
      }
      return repositories.flatMap((repository) =>
        menus.refOptions(repository, refsOf(repository)).map((option) => ({
          ...option,
          repository,
          section: manifest.repositories.length > 1 ? repository.repo : undefined,
          value:
            uses.get(option.label.toLowerCase()) > 1 ? `${repository.repo}:${option.label}` : option.label,
        })),
      );
    }

    /** The releases that first had the entries. */
    function firstReleaseMenu() {
      const list = checklist("release");
      async function draw(counts) {
        const repositories = await facets.released(manifest, inUse);
        const keysOf = (value) => [
          keyOf("release", value),
          ...facets
            .releasesMeant(value, repositories)
            .map(({ repository, ref }) => menus.refKey(repository, ref)),
        ];
        const meant = new Map(inUse.filter(named("release")).map((filter) => [filter[1], keysOf(filter[1])]));
        const tickable = (option) => {
          const isIt = ([name, value]) =>
            name === "release" && (value === option.value || meant.get(value)?.includes(option.key));
          const toggle = () =>
            change(inUse.some(isIt) ? without(isIt) : [...inUse, ["release", option.value]]);
          return { ...option, count: counts.get(option.key)?.count ?? 0, chosen: inUse.some(isIt), toggle };
        };
        const unreleased = { key: "unreleased", value: "unreleased", label: releaseName("unreleased") };
        const options = [unreleased, ...releaseOptions(repositories, refs.releases)];
        list.show(options.map(tickable).filter(leadsSomewhere), menus.refsMeant(repositories));
      }
      const redraw = () => withCounts("release", (counts) => draw(counts).catch(onFailure));
      return asControl(menu("Release", redraw, list.nodes), redraw, "release");
    }

    /** One end of a range. `to` offers only the repositories that have `from`. */
    function rangeMenu(name) {
      async function options() {
        const repositories = await facets.released(manifest, inUse);
        const { from, to } = Object.fromEntries(inUse);
        const having = (old, wanted) => facets.spansMeant(old, wanted, repositories);
        const own = name === "from" ? from && having(from) : to && having(undefined, to);
        const chosen = (own || []).map((span) => menus.refKey(span.repository, span[name]));
        const beside = name === "to" && from ? having(from).map(({ repository }) => repository) : [];
        const choice = (option) => {
          const isChosen = chosen.includes(option.key);
          function toggle() {
            const ends = { from, to, [name]: isChosen ? undefined : option.value };
            // The other end goes if it is another repository's.
            const kept = Object.entries(ends).filter(
              ([end, value]) => value && (end === name || having(ends.from, ends.to).length),
            );
            change([...without(([other]) => other in ends), ...kept]);
          }
          return { ...option, chosen: isChosen, toggle };
        };
        const all = releaseOptions(repositories, (each) =>
          each.refs.filter(({ sort }) => name === "from" || sort !== "pin"),
        );
        const offered = all.filter(({ repository }) => !beside.length || beside.includes(repository));
        return { options: offered.map(choice), meant: menus.refsMeant(repositories) };
      }
      const made = menus.releaseMenu(`${capitalised(name)} release`, () => options().catch(onFailure));
      return asControl(made, () => {}, name);
    }

    function pathMenu() {
      const onEdit = (globs, edit) =>
        change([...without(named("path")), ...globs.map((glob) => ["path", glob])], edit);
      const { field, show } = menus.pathField(onEdit, { "aria-label": "Folder, file or glob" });
      const hint = menus.note("A folder, a file, or a glob as in .gitignore.");
      const draw = () => show(inUse.filter(named("path")).map(([, glob]) => glob));
      const made = menu("Path", open, field, hint);
      function open() {
        draw();
        field.focus();
      }
      field.addEventListener("keydown", (event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        made.close();
      });
      return asControl(made, draw, "path");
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
        for (const field of fields) {
          const day = boundOf(field.name, inUse);
          // A field that is being typed in is left alone, unless Back has changed its filter.
          if (field !== document.activeElement || day !== field.dataset.day)
            field.value = field.dataset.day = day;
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
      let edit = {};
      field.onblur = () => (edit = {});
      // A year that is still being typed is out of range.
      field.onchange = () => {
        if (!field.validity.valid) return;
        field.dataset.day = field.value;
        change([...without(named(name)), ...(field.value ? [[name, field.value]] : [])], edit);
      };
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
          SWITCHES[name]?.get(keyOf(...filter)) ?? `${capitalised(name)}: ${labelOf(manifest, name, value)}`;
        const onclick = () => change(without(is(name, keyOf(...filter))));
        return element(
          "button",
          { class: "pb-chosen__chip", "aria-label": `Remove ${words}`, "data-key": "chip", onclick },
          words,
        );
      };
      const button = element("button", { class: "pb-link", onclick: clear }, "Clear filters");
      const update = () => refill(node, without(isSort).map(chip), without(isSort).length > 1 && button);
      return { node, update };
    }

    function sortMenu() {
      const list = element("div", { class: "pb-menu__list" });
      const made = menu("Order", () => {}, list);
      const optionOf = (key) => ({
        key: key ?? "best",
        label: key ? `${capitalised(key)} first` : "Best match first",
        chosen: key === inUse.filter(isSort).map((filter) => keyOf(...filter)).at(-1),
        toggle() {
          made.close();
          change([...without(named("sort")), ...(key ? [["sort", key]] : [])]);
        },
      });
      function update() {
        const options = [undefined, ...order.SORTS].map(optionOf);
        made.button.firstChild.textContent = options.find(({ chosen }) => chosen).label;
        refill(list, options.map((option) => toggleButton(option, "pb-menu__option")));
      }
      made.node.classList.add("pb-sort");
      return { node: made.node, update };
    }

    const switchRow = (name) =>
      buttonRow(name, asListed([...SWITCHES[name].keys()]), ({ key }) => SWITCHES[name].get(key));

    const builders = {
      project: () => listMenu("project", asListed(manifest.projects.map(({ slug }) => slug))),
      state: () => listMenu("state", asListed(STATES)),
      release: firstReleaseMenu,
      from: () => rangeMenu("from"),
      to: () => rangeMenu("to"),
      path: pathMenu,
      component: () => listMenu("component", byCount),
      label: () => listMenu("label", byCount),
      author: () => listMenu("author", byCount),
      day: dateMenu,
      followed: () => switchRow("followed"),
      mine: () => switchRow("mine"),
      pinned: () => switchRow("pinned"),
      kind: () => buttonRow("kind", asListed(KINDS), ({ key }) => kindLabel(key)),
    };
    const hasReleases = manifest.repositories.length > 0;
    const isOffered = { from: hasReleases, to: hasReleases, path: manifest.paths.any, mine: Boolean(manifest.mine) };
    const offered = Object.keys(builders).filter((name) => isOffered[name] ?? manifest.columns[name]?.varies);
    const controls = offered.map((column) => builders[column]());
    const [chosen, sorter] = [chips(), sortMenu()];

    function show(filters, answer) {
      [inUse, found] = [filters, answer];
      for (const control of [...controls, chosen, sorter]) control.update();
    }

    const nodesOf = (test) => controls.filter((_, place) => test(offered[place])).map(({ node }) => node);
    const bar = element(
      "div",
      { class: "pb-filters", role: "group", "aria-label": "Filters" },
      element("div", { class: "pb-filters__row" }, nodesOf((name) => name !== "kind")),
      nodesOf((name) => name === "kind"),
    );
    return { bar, chips: chosen.node, sorter: sorter.node, show, clear };
  }

  return { create };
})();
