// The table of filters, and the documents that each lets through.
pullbook.facets ??= (() => {
  "use strict";

  const { lookup, sets, store } = pullbook;
  const { fieldValue } = pullbook.words;
  const { LEVELS } = lookup;

  // Each filter's name, and its column. Filters of one column are judged together.
  const COLUMN_OF = {
    project: "project",
    repo: "repo",
    kind: "kind",
    state: "state",
    component: "component",
    label: "label",
    author: "author",
    release: "release",
    followed: "followed",
    pinned: "pinned",
    since: "day",
    until: "day",
  };
  // 2026, 2026-03, 2026-03-02
  const DATE = /^\d{4}(-\d\d){0,2}$/;

  /** One spelling for each value, so that `project=RDMA Tools` and `project=rdma-tools` are the same filter. */
  function canonical(manifest, name, value) {
    const wanted = fieldValue(value);
    if (name === "author") return wanted.replace(/^@/, "");
    if (name === "followed") return ["yes", "true"].includes(wanted) ? "1" : wanted;
    if (name !== "project" || manifest.projects.some(({ slug }) => slug === wanted)) return wanted;
    return manifest.projects.find((project) => fieldValue(project.name) === wanted)?.slug ?? wanted;
  }

  /** The documents that have any of these values, each given as [name, value]. */
  async function anyOf(manifest, filters) {
    const found = { [LEVELS.exact]: sets.empty(manifest.size) };
    await Promise.all(
      filters.map(([name, value]) => lookup.field(found, name, canonical(manifest, name, value))),
    );
    return found[LEVELS.exact];
  }

  /** Whether a day passes every `since` and `until`. `until=2026-03` runs to the end of March. */
  function isWithin(day, bounds) {
    const passes = ([name, bound]) => (name === "since" ? day >= bound : day.slice(0, bound.length) <= bound);
    return bounds.every((filter) => DATE.test(filter[1]) && passes(filter));
  }

  async function withinDays(manifest, bounds) {
    const { groups, codes } = await store.column("day");
    const kept = groups.map(([day]) => day !== undefined && isWithin(day, bounds));
    const found = sets.empty(manifest.size);
    for (let number = 0; number < codes.length; number++) if (kept[codes[number]]) sets.add(found, number);
    return found;
  }

  /** For each column in use, the documents that it lets through. Values of one filter are alternatives. */
  function sieves(manifest, filters) {
    const sieve = async (column) => {
      const own = filters.filter(([name]) => COLUMN_OF[name] === column);
      return { column, passes: await (column === "day" ? withinDays : anyOf)(manifest, own) };
    };
    return Promise.all([...new Set(filters.map(([name]) => COLUMN_OF[name]))].map(sieve));
  }

  return { NAMES: Object.keys(COLUMN_OF), canonical, anyOf, isWithin, sieves };
})();
