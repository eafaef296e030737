// Answer a query: which documents match, in what order, and how many there are for each filter's values.
pullbook.engine ??= (() => {
  const { dashes, facets, lookup, matching, misses, order, sets, store } = pullbook;
  const { either, both, without } = sets;
  const { isCondition } = pullbook.query;
  const { fieldValue } = pullbook.words;
  const { LEVELS } = lookup;

  // What each level adds to a score. No number of lesser matches in a query makes up for a greater one.
  const WEIGHTS = [1, 2, 2 ** 14, 2 ** 14 + 2 ** 7, 2 ** 24];

  const sifted = (set, inUse) => inUse.reduce((kept, { passes }) => both(kept, passes), set);

  /** Split documents that match every clause by their score: [score, set], best first. */
  function byScore(matches, everyLevels) {
    let scored = new Map([[0, matches]]);
    for (const levels of everyLevels) {
      const finer = new Map();
      for (let [score, left] of scored) {
        for (let level = LEVELS.exact; level >= 0; level--) {
          if (!sets.overlap(left, levels[level])) continue;
          const [here, sum] = [both(left, levels[level]), score + WEIGHTS[level]];
          finer.set(sum, finer.has(sum) ? either(finer.get(sum), here) : here);
          left = without(left, here);
        }
      }
      scored = finer;
    }
    return [...scored].sort(([a], [b]) => b - a);
  }

  /** Each of a column's values, with how many entries would match if it were the one chosen. */
  async function tally(column, entries) {
    const { groups, codes } = await store.column(column);
    const sizes = new Uint32Array(groups.length);
    for (const number of sets.members(entries)) sizes[codes[number]]++;
    const counts = new Map();
    groups.forEach((values, code) => {
      for (const [key, value] of new Map(values.map((value) => [fieldValue(value), value]))) {
        counts.set(key, { value, count: (counts.get(key)?.count ?? 0) + sizes[code] });
      }
    });
    return counts;
  }

  /** `query` is from `query.parse`. Its clauses are changed to say which of its dashes are options. */
  async function search(query) {
    const manifest = await store.manifest();
    const sieving = facets.sieves(manifest, query.filters);
    const passing = sieving.then((sieves) => sifted(sets.below(manifest.size, manifest.size), sieves));
    async function matchAll() {
      query.clauses = await dashes.settled(manifest, query.clauses);
      return matching.matchAll(manifest, query.clauses, passing);
    }
    const [inUse, passed, matched] = await Promise.all([sieving, passing, matchAll()]);
    const entries = sets.below(manifest.size, manifest.entries);
    const everyLevels = matched.clauses.filter((clause) => !isCondition(clause)).map(({ levels }) => levels);
    // With no words every entry matches, but no page of the manual; with only punctuation, nothing does.
    const wordless = /^[^\p{L}\p{N}]+$/u.test(query.text) ? sets.empty(manifest.size) : entries;
    const unfiltered = everyLevels.length ? matched.set : both(matched.set, wordless);
    const matches = sifted(unfiltered, inUse);
    const scored = byScore(matches, everyLevels);
    const beforeNotes = sets.below(manifest.size, manifest.notes?.first ?? manifest.size);
    const [size, rest, releases] = [matches, without(matches, entries), without(matches, beforeNotes)].map(sets.count);
    const references = scored.filter(([score]) => score >= WEIGHTS[LEVELS.exact]).map(([, set]) => set);
    const exact = references.reduce(either, sets.empty(manifest.size));
    const [sought] = sets.members(size === 1 && !matched.skipped ? matches : exact);
    const others = (column) => inUse.filter((sieve) => sieve.column !== column);
    const apartFrom = (column) => sifted(both(unfiltered, entries), others(column));
    return {
      size,
      entries: size - rest,
      releases,
      pages: rest - releases,
      // The one document that was asked for, if there is one.
      sought: sets.count(exact) > 1 ? undefined : sought,
      numbers: await order.of(manifest, query, matches, scored, everyLevels.length > 0),
      // The clauses as they were matched, which know what to highlight.
      clauses: matched.clauses,
      countIn: (set) => sets.count(both(matches, set)),
      doubts: matched.doubts,
      isDoubtful: matched.doubts.some(({ unread, tooLong }) => unread || tooLong),
      isLong: matched.isLong,
      skipped: matched.skipped,
      explain: (count) => misses.explain(manifest, query, matched, passed, count),
      withoutFilters: () => sets.count(unfiltered),
      sieves: inUse,
      // Those of filters beside an operator, each with the entries that the plain filters leave to it.
      operands: matched.sieves.map((sieve) => ({ ...sieve, among: passed })),
      apartFrom,
      counts: (column) => tally(column, apartFrom(column)),
    };
  }

  return { search };
})();
