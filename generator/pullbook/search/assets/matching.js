// Find the documents that satisfy each clause of a query.
pullbook.matching ??= (() => {
  const { compounds, facets, levels, lookup, phrases, query, references, sets, store } = pullbook;
  const { both, either, without } = sets;
  const { clip, split } = pullbook.words;
  const { LEVELS } = lookup;

  // Each word costs shards, and a large site's are many. A text of more than `typed` words is taken for a pasted
  // one: its compounds are left as they are, and the `first` few of its words are tried before the rest.
  const WORDS = { typed: 12, first: 10 };
  const WORDS_ON_LARGE_SITE = { typed: 5, first: 5, asksForRest: true };
  const ERROR_NAME = /.(?:Error|Exception)$/;

  const exactly = (word) => ({ whole: [word] });
  const hasPhrase = (clause) => query.flattened([clause]).some(({ phrase }) => phrase);

  /** The entries that are known to lack a `number` or a `repo`. */
  const lacking = (manifest, fact) => facets.anyOf(manifest, [["lacks", fact]]);

  /** `search` holds what the clauses of one search share. */
  async function anyPattern({ manifest, found }, patterns) {
    // A run of words is a pattern of each of them.
    for (const pattern of patterns) if (!found.has(pattern)) found.set(pattern, levels.of(manifest, pattern));
    return levels.united([
      levels.blank(manifest),
      ...(await Promise.all(patterns.map((each) => found.get(each)))),
    ]);
  }

  const everyWay = async (search, ways) =>
    levels.common(await Promise.all(ways.map((way) => anyPattern(search, way))));

  async function identified(manifest, { number, commit }) {
    const found = levels.blank(manifest);
    await Promise.all([
      number && lookup.field(found, "number", number),
      commit && lookup.commit(found, commit),
    ]);
    return found;
  }

  async function words(search, clause) {
    const [apart, ...asOne] = await Promise.all([
      everyWay(search, clause.ways),
      anyPattern(search, clause.joined),
      identified(search.manifest, clause),
    ]);
    if (!clause.joined.length) return { levels: levels.united([apart, ...asOne]) };
    // The subwords of `grouped_gemm`, found apart, count for less than the whole.
    const lesser = levels.lowest(search.manifest, levels.all(apart));
    lesser[LEVELS.title] = apart[LEVELS.titleWord];
    const found = levels.united([lesser, ...asOne]);
    return { levels: found, onlyApart: without(levels.all(apart), levels.all(levels.united(asOne))) };
  }

  async function reference(search, clause) {
    const [inside, ...found] = await Promise.all([
      clause.within && references.entriesIn(search.manifest, clause.within),
      identified(search.manifest, clause),
      anyPattern(search, clause.patterns),
    ]);
    return inside ? levels.inside(levels.united(found), inside) : levels.united(found);
  }

  /** Only what is seen to have the phrase matches. `loose` is all that has its words. */
  async function phrase(search, clause) {
    const letters = clause.phrase.join("");
    const spaced = clause.phrase.map((part) => (split(part).runs.length ? null : clip(part)));
    const ways = [
      ...compounds.patternsOf(spaced, exactly, exactly).filter((way) => way.length),
      ...clause.runs.flatMap(({ patterns }) => patterns.map((pattern) => [pattern])),
    ];
    // Where it is written as one word, the index shows that it is there.
    const isTerm = letters === clip(letters) && !clause.runs.length && !/\d \d/.test(clause.phrase.join(" "));
    const [apart, asOne] = await Promise.all([
      everyWay(search, ways),
      anyPattern(search, isTerm ? [exactly(letters)] : []),
    ]);
    const doubtful = both(without(levels.all(apart), levels.all(asOne)), search.scope);
    const passing = both(doubtful, await search.passing);
    const entries = sets.below(search.manifest.size, search.manifest.entries);
    // Entries go first, since a release or a manual page takes a whole file of the allowance.
    const order = [both(passing, levels.atLeast(apart, LEVELS.title)), both(passing, entries), passing, doubtful];
    const { having, unread, tooLong } = await search.read(letters, order);
    search.doubts.push({
      text: clause.text,
      unread: sets.count(both(unread, passing)),
      tooLong: sets.count(both(tooLong, passing)),
      hasPages: sets.overlap(either(unread, tooLong), without(passing, entries)),
    });
    const found = levels.united([levels.inside(apart, having), asOne]);
    return { levels: found, loose: either(levels.all(apart), levels.all(asOne)) };
  }

  async function condition({ manifest, sieves }, { filters, type }) {
    if (type === "issue") return sets.empty(manifest.size);
    if (type) return without(sets.below(manifest.size, manifest.entries), await lacking(manifest, "number"));
    const own = await facets.sieves(manifest, filters);
    sieves.push(...own);
    return own.map(({ passes }) => passes).reduce(both);
  }

  /** The levels at which documents satisfy all of a list of clauses, and what those highlight. */
  async function inner(search, typed) {
    const clauses = await compounds.resolved(search.manifest, typed);
    const matches = await Promise.all(clauses.map((clause) => match(search, clause)));
    return {
      levels: levels.common(matches.map((each) => each.levels)),
      patterns: clauses.flatMap((each) => each.patterns ?? []),
    };
  }

  async function findings(search, clause) {
    const { manifest } = search;
    if (clause.subwords) return words(search, clause);
    if (clause.unspaced)
      return {
        levels: await everyWay(
          search,
          clause.patterns.map((pattern) => [pattern]),
        ),
      };
    if (clause.isReference) return { levels: await reference(search, clause) };
    if (clause.phrase) return phrase(search, clause);
    if (clause.any) {
      const options = await Promise.all(clause.any.map((clauses) => inner(search, clauses)));
      return {
        levels: levels.united(options.map((each) => each.levels)),
        patterns: options.flatMap((each) => each.patterns),
      };
    }
    if (!clause.not) return { levels: levels.lowest(manifest, await condition(search, clause)) };
    const unwanted = levels.all((await inner(search, clause.not)).levels);
    const kept = without(sets.below(manifest.size, manifest.size), unwanted);
    return { levels: levels.lowest(manifest, kept), excludes: sets.count(unwanted) > 0 };
  }

  /** The clause, with its `levels` and the `set` of all documents that satisfy it. */
  async function match(search, clause) {
    const found = await findings(search, clause);
    const set = levels.all(found.levels);
    if (!clause.isOptional) return { ...clause, ...found, set };
    const everything = sets.below(search.manifest.size, search.manifest.size);
    return { ...clause, levels: [everything, ...found.levels.slice(1)], set: everything, loose: set };
  }

  const wordOf = (clause) => (clause.subwords ? [clause.isOptional, ...clause.subwords].join("") : clause);
  /** The clauses, with each word only once. */
  const distinct = (clauses) => [...new Map(clauses.map((clause) => [wordOf(clause), clause])).values()];

  /** The words of a long text that say most: those of its last error, and the longest. */
  function telling(clauses, count) {
    const message = clauses.findLastIndex(({ text }) => ERROR_NAME.test(text));
    const worth = (clause) =>
      (clauses.indexOf(clause) >= message && !clause.isOptional ? 100 : 0) +
      (/\p{L}/u.test(clause.text) ? clause.text.length : 0);
    const chosen = clauses.filter(({ subwords }) => subwords).sort((a, b) => worth(b) - worth(a));
    return new Set(chosen.slice(0, count));
  }

  /**
   * Match the clauses. `passing` is a promise of what the filters let through, where phrases are sought first.
   * Gives the matched `clauses`, the `set` that satisfies all, and the `doubts` about each phrase.
   * The rest of a long text's words are left out, and counted as `skipped`, once it is sure to match nothing.
   * On a large site they are left out too, until the reader asks for them.
   */
  async function matchAll(manifest, typed, passing) {
    const scope = sets.below(manifest.size, manifest.size);
    const search = {
      manifest,
      passing,
      scope,
      found: new Map(),
      doubts: [],
      sieves: [],
      read: phrases.reader(manifest),
    };
    const most = manifest.entries > store.LARGE_SITE ? WORDS_ON_LARGE_SITE : WORDS;
    const isLong = typed.flatMap(({ subwords }) => subwords ?? []).length > most.typed;
    const spelled = distinct(typed).map(compounds.asSpelled);
    const first = isLong ? telling(spelled, most.first) : new Set();
    const clauses = isLong
      ? spelled.filter((clause) => !clause.isOptional || first.has(clause))
      : await compounds.resolved(manifest, typed);
    const matched = new Map();

    async function matchEach(some) {
      for (const [at, found] of (await Promise.all(some.map((clause) => match(search, clause)))).entries()) {
        matched.set(some[at], found);
        search.scope = both(search.scope, found.set);
      }
    }

    const later = clauses.filter((clause) => isLong && clause.subwords && !first.has(clause));
    await matchEach(clauses.filter((clause) => !hasPhrase(clause) && !later.includes(clause)));
    if (sets.count(search.scope) && (!most.asksForRest || phrases.isMoreAllowed())) await matchEach(later);
    // Each phrase is sought only among the documents that everything before it leaves.
    for (const clause of clauses.filter(hasPhrase)) await matchEach([clause]);
    return {
      clauses: clauses.flatMap((clause) => matched.get(clause) ?? []),
      set: search.scope,
      doubts: search.doubts,
      sieves: search.sieves,
      isLong,
      skipped: clauses.length - matched.size,
    };
  }

  return { matchAll, lacking, identified };
})();
