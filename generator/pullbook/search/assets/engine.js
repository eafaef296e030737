// Answer a query: which documents match, in what order, and how many there are for each filter's values.
pullbook.engine ??= (() => {
  "use strict";

  const { lookup, store } = pullbook;
  const { fieldValue } = pullbook.words;
  const { LEVELS } = lookup;

  // What each level adds to a score. No number of lesser matches in a query makes up for a greater one.
  const WEIGHTS = [0, 1, 2, 2 ** 14, 2 ** 14 + 2 ** 7, 2 ** 24];

  // 2026, 2026-03, 2026-03-02
  const DATE = /^\d{4}(-\d\d){0,2}$/;

  const blank = (manifest) => new Uint8Array(manifest.size);

  /** One spelling for each value, so that `project=RDMA Tools` and `project=rdma-tools` are the same filter. */
  function canonical(manifest, name, value) {
    const wanted = fieldValue(value);
    if (name === "author") return wanted.replace(/^@/, "");
    if (name === "followed") return ["yes", "true"].includes(wanted) ? "1" : wanted;
    if (name !== "project" || manifest.projects.some(({ slug }) => slug === wanted)) return wanted;
    return manifest.projects.find((project) => fieldValue(project.name) === wanted)?.slug ?? wanted;
  }

  /** Non-zero for each document that passes any of these filters. */
  async function anyOf(manifest, filters) {
    const found = blank(manifest);
    await Promise.all(
      filters.map(([name, value]) => lookup.field(found, name, canonical(manifest, name, value))),
    );
    return found;
  }

  async function levelsOf(manifest, { prefix, forms = [], number, commit, pieces, within }) {
    const levels = blank(manifest);
    const [inside] = await Promise.all([
      within &&
        anyOf(
          manifest,
          ["repo", "project"].map((name) => [name, within]),
        ),
      prefix && lookup.prefix(levels, prefix),
      ...forms.map((form) => lookup.word(levels, form)),
      number && lookup.field(levels, "number", number),
      commit && lookup.commit(levels, commit),
      pieces && markPieces(manifest, levels, pieces),
    ]);
    return inside ? keep(levels, inside) : levels;
  }

  function keep(values, passes) {
    for (let number = 0; number < values.length; number++) if (!passes[number]) values[number] = 0;
    return values;
  }

  /** The pieces of `grouped_gemm`, found apart, count for less than the whole. */
  async function markPieces(manifest, levels, pieces) {
    const each = await Promise.all(pieces.map((piece) => levelsOf(manifest, piece)));
    for (let number = 0; number < levels.length; number++) {
      let weakest = LEVELS.title;
      for (let piece = 0; piece < each.length; piece++) weakest = Math.min(weakest, each[piece][number]);
      levels[number] = Math.max(levels[number], weakest === LEVELS.text ? LEVELS.scattered : weakest);
    }
  }

  /** Whether a day passes every `since` and `until`. `until=2026-03` runs to the end of March. */
  function isWithin(day, bounds) {
    const passes = ([name, bound]) => (name === "since" ? day >= bound : day.slice(0, bound.length) <= bound);
    return bounds.every((filter) => DATE.test(filter[1]) && passes(filter));
  }

  async function withinDays(manifest, bounds) {
    const { groups, codes } = await store.column("day");
    const kept = groups.map(([day]) => day !== undefined && isWithin(day, bounds));
    const found = blank(manifest);
    for (let number = 0; number < codes.length; number++) found[number] = kept[codes[number]];
    return found;
  }

  const columnOf = (name) => (name === "since" || name === "until" ? "day" : name);

  /** For each filter in use, the documents that it lets through. Values of one filter are alternatives. */
  function sieves(manifest, filters) {
    const sieve = async (column) => {
      const own = filters.filter(([name]) => columnOf(name) === column);
      return { column, passes: await (column === "day" ? withinDays : anyOf)(manifest, own) };
    };
    return Promise.all([...new Set(filters.map(([name]) => columnOf(name)))].map(sieve));
  }

  const sifted = (scores, inUse) => inUse.reduce((kept, { passes }) => keep(kept, passes), scores.slice());

  function scoresOf(manifest, query, everyLevels) {
    // With nothing typed every entry matches; with only punctuation, nothing does.
    const matchable = everyLevels.length ? manifest.size : query.text ? 0 : manifest.entries;
    const scores = new Float64Array(manifest.size).fill(1, 0, matchable);
    for (const levels of everyLevels) {
      for (let number = 0; number < matchable; number++) {
        scores[number] = scores[number] && levels[number] && scores[number] + WEIGHTS[levels[number]];
      }
    }
    return scores;
  }

  /** Best first. Among equals: entries from the newest, then the manual's pages. */
  function ranked(manifest, scores) {
    const equals = new Map();
    for (let place = 0; place < manifest.size; place++) {
      const number = (manifest.entries - 1 - place + manifest.size) % manifest.size;
      const score = scores[number];
      if (score) (equals.get(score) ?? equals.set(score, []).get(score)).push(number);
    }
    return [].concat(...[...equals].sort(([a], [b]) => b - a).map(([, numbers]) => numbers));
  }

  /** Each of a column's values, with how many entries would match if it were the one chosen. */
  async function tally(column, scores) {
    const { groups, codes } = await store.column(column);
    const sizes = new Uint32Array(groups.length);
    for (let number = 0; number < codes.length; number++) if (scores[number]) sizes[codes[number]]++;
    const counts = new Map();
    groups.forEach((values, code) => {
      for (const [key, value] of new Map(values.map((value) => [fieldValue(value), value]))) {
        counts.set(key, { value, count: (counts.get(key)?.count ?? 0) + sizes[code] });
      }
    });
    return counts;
  }

  /** `query` is from `query.parse`. */
  async function search(query) {
    const manifest = await store.manifest();
    const [inUse, ...everyLevels] = await Promise.all([
      sieves(manifest, query.filters),
      ...query.clauses.map((clause) => levelsOf(manifest, clause)),
    ]);
    const unfiltered = scoresOf(manifest, query, everyLevels);
    const scores = sifted(unfiltered, inUse);
    const numbers = ranked(manifest, scores);
    const pages = scores.subarray(manifest.entries).filter(Boolean).length;
    const isReference = (place) => scores[numbers[place]] >= WEIGHTS[LEVELS.exact];
    return {
      numbers,
      entries: numbers.length - pages,
      pages,
      unambiguous: numbers.length === 1 || (isReference(0) && !isReference(1)),
      withoutFilters: () => unfiltered.filter(Boolean).length,
      counts: (column) =>
        tally(
          column,
          sifted(
            unfiltered,
            inUse.filter((sieve) => sieve.column !== column),
          ),
        ),
    };
  }

  return { search, canonical, isWithin };
})();
