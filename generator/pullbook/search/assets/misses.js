// What to offer when a search finds nothing: the words at fault, a spelling, and the documents that come closest.
pullbook.misses ??= (() => {
  const { levels, matching, query, sets, store, vocabulary } = pullbook;
  const { LEVELS } = pullbook.lookup;
  const { fold, pattern } = pullbook.words;

  const FEW_RESULTS = 3; // so few may be only the entries whose authors made the same slip
  const IN_TITLE = 0.5; // what a word adds for being in a title, beyond its own weight
  const NUMBER = 0.1; // a log's times and sizes say little
  const FRAMING = 0.5; // and what stands around its message says less than the message
  const SHORTLIST = 30;
  const LONG_TEXT = 5000; // a text of this many characters has its score halved

  /** What was typed, with each misspelt word replaced; or null if none has a better spelling. */
  async function respelled(manifest, typed, clauses, isEmpty) {
    async function better(word, isUnknown) {
      const isFound = !isUnknown || sets.count(levels.all(await levels.of(manifest, pattern(word))));
      return [word, await (isFound ? vocabulary.commonerSpelling(word) : vocabulary.spelling(word))];
    }
    const rare = clauses
      .filter(({ set }) => sets.count(set) <= FEW_RESULTS)
      .flatMap((clause) => clause.any?.flat() ?? clause)
      .filter(({ subwords, option }) => subwords && !option);
    const found = await Promise.all(
      rare.flatMap(({ subwords }) => subwords.map((word) => better(word, isEmpty))),
    );
    const replace = (text, [word, spelling]) =>
      text.replace(new RegExp(String.raw`(?<![\p{L}\p{N}])${word}(?![\p{L}\p{N}])`, "giu"), spelling);
    const text = found.filter(([, spelling]) => spelling).reduce(replace, fold(typed));
    return text === fold(typed) ? null : text.trim();
  }

  /** Each document's score: the more of the clauses it has, the higher, and a rare word counts for more. */
  function scoresOf(manifest, clauses, allowed) {
    const scores = new Float32Array(manifest.size);
    const add = (set, weight) => {
      for (const number of sets.members(sets.both(set, allowed))) scores[number] += weight;
    };
    for (const clause of clauses) {
      const having = clause.loose ?? clause.set;
      const rarity = Math.log(1 + manifest.size / (sets.count(having) || 1));
      const isNumber = clause.subwords && !/\p{L}/u.test(clause.text);
      const weight = rarity * (isNumber ? NUMBER : clause.isOptional ? FRAMING : 1);
      add(having, weight);
      add(levels.atLeast(clause.levels, LEVELS.title), weight * IN_TITLE);
    }
    return scores;
  }

  /** The numbers with the highest scores above zero. Among equals the newest comes first. */
  function highest(scores, count) {
    const best = [];
    for (let number = scores.length - 1; number >= 0; number--) {
      if (scores[number] <= (best.length < count ? 0 : scores[best.at(-1)])) continue;
      best.splice(best.findLastIndex((other) => scores[other] >= scores[number]) + 1, 0, number);
      best.length = Math.min(best.length, count);
    }
    return best;
  }

  /** The documents in `allowed` that come closest to having all the clauses. */
  async function closest(manifest, clauses, allowed, count) {
    const scores = scoresOf(manifest, clauses, allowed);
    // A long text has many words by chance. Only its row shows its length, and a large site's rows do not.
    const numbers = highest(scores, manifest.entries > store.LARGE_SITE ? count : Math.max(count, SHORTLIST));
    const found = (await store.rows(numbers)).map((row, place) => {
      const number = numbers[place];
      const missing = clauses.filter(({ set }) => !sets.has(set, number));
      const apart = missing.filter(({ loose }) => loose && sets.has(loose, number));
      return {
        row,
        score: scores[number] / (1 + row.text.length / LONG_TEXT),
        clauses: clauses.filter((clause) => !missing.includes(clause)),
        lacks: missing.filter((clause) => !apart.includes(clause)),
        apart,
      };
    });
    return found.sort((a, b) => b.score - a.score).slice(0, count);
  }

  /** The entries with a reference's number whose repository is not known. */
  async function possible(manifest, { number }, allowed) {
    const [numbered, unplaced] = await Promise.all([
      matching.identified(manifest, { number }),
      matching.lacking(manifest, "repo"),
    ]);
    return store.rows([...sets.members([levels.all(numbered), unplaced, allowed].reduce(sets.both))]);
  }

  /**
   * `matched` is from `matching.matchAll`, and `passing` is what the filters let through. Gives:
   *   unknown    the clauses that match nothing at all
   *   spelling   a better text to search for, or null
   *   possible   the rows of the entries that a reference may mean
   *   partial    up to `count` of the closest documents, each with its `row`, the `clauses` that it has, those
   *              that it `lacks`, and the phrases whose words it has only `apart`
   */
  async function explain(manifest, { typed, isLog }, matched, passing, count) {
    const size = sets.count(matched.set);
    const wanted = matched.clauses.filter((clause) => !query.isCondition(clause));
    const allowed = matched.clauses
      .filter(query.isCondition)
      .map(({ set }) => set)
      .reduce(sets.both, passing);
    const needed = size ? [] : wanted.filter(({ isOptional }) => !isOptional);
    const unknown = needed.filter(({ set, loose }) => !sets.count(loose ?? set));
    const lost = unknown.find(({ within, number }) => within && number);
    const [spelling, rows] = await Promise.all([
      size <= FEW_RESULTS && !matched.skipped && !isLog ? respelled(manifest, typed, wanted, !size) : null,
      lost ? possible(manifest, lost, allowed) : [],
    ]);
    // Where only a condition stands in the way, entries that lack a word are no closer.
    const hasWords = wanted.length > 0 && sets.count(wanted.map(({ set }) => set).reduce(sets.both)) > 0;
    const isRuledOut = !size && !matched.skipped && hasWords;
    // A log's few results may be long texts that have its words by chance.
    const isAnswered = size > (isLog ? FEW_RESULTS : 0) || isRuledOut || rows.length > 0;
    const others = size ? sets.without(allowed, matched.set) : allowed;
    const partial = isAnswered || !count ? [] : await closest(manifest, wanted, others, count);
    return { unknown, spelling, possible: rows, partial, isRuledOut };
  }

  return { explain };
})();
