// Whether `-word` leaves entries out, as in `cuda -graph`, or is a program's option, as in `cannot find -lcuda`.
pullbook.dashes ??= (() => {
  const { levels, lookup, sets, store } = pullbook;
  const { clip, fold, lower } = pullbook.words;

  const SAMPLE = 5; // of the documents with the word, since each may cost a file of rows
  // -std=c++17, -Wl,--as-needed, -I/usr/include
  const WITH_VALUE = /^[\w-]+=|^W[a-z],|^[A-Z]\//;
  // -fPIC, -fno-rtti, -O3
  const COMPILERS = /^(?:[fl][A-Z]|[fmW]no-|O[0-3s]$)/;
  // A compiler's letter before another word: -lcuda, -fopenmp, -Werror, -DUSE_CUDA
  const LETTERED = /^(?:[lfW](?=[a-z][a-z\d]{2})|D(?=[A-Z_]{4}))(.+)/;
  // People write of a missing "lcuda" too, so a few such spellings do not make it a word.
  const LIBRARY = /^l\w{4}/;
  const FAR_COMMONER = 20;

  const having = (manifest, word) =>
    levels.of(manifest, { whole: [clip(lower(word).replace(/[-_]+/g, ""))] });

  /** How many more times a few documents write the word with its dash than without. Titles are read first. */
  async function dashedLead(word, found) {
    const numbers = new Set();
    for (const set of [levels.atLeast(found, lookup.LEVELS.title), levels.all(found)]) {
      for (const number of sets.members(set)) if (numbers.size >= SAMPLE || !numbers.add(number)) break;
    }
    const spelling = new RegExp(String.raw`(?<![\p{L}\p{N}_-])(-?)${word}(?![\p{L}\p{N}_])`, "giu");
    const rows = await store.rows([...numbers]);
    const uses = rows.flatMap(({ title, text }) => [...fold(`${title} ${text}`).matchAll(spelling)]);
    return uses.reduce((lead, [, dash]) => lead + (dash ? 1 : -1), 0);
  }

  /** The site's own spelling decides. Where it has none, the word's shape does. */
  async function isOption(manifest, typed) {
    if (WITH_VALUE.test(typed)) return true;
    const word = fold(typed);
    if (!/^[\p{L}\p{N}_-]+$/u.test(word)) return false;
    const found = await having(manifest, word);
    const [, rest] = LETTERED.exec(word) ?? [];
    const own = sets.count(levels.all(found));
    const ofRest = rest ? sets.count(levels.all(await having(manifest, rest))) : 0;
    if (LIBRARY.test(word) && ofRest > FAR_COMMONER * own) return true;
    const lead = await dashedLead(word, found);
    return lead ? lead > 0 : COMPILERS.test(word) || ofRest > own;
  }

  /** The clauses, in which each exclusion that is an option has become its words. */
  async function settled(manifest, clauses) {
    async function settle(clause) {
      const { any, not, text, isDashed } = clause;
      if (any) return { ...clause, any: await Promise.all(any.map((each) => settled(manifest, each))) };
      if (!not) return clause;
      const option = text.replace(/[:;,.'"`)]+$/, "");
      if (isDashed && (await isOption(manifest, option))) return not.map((each) => ({ ...each, option }));
      return { ...clause, not: await settled(manifest, not) };
    }
    return (await Promise.all(clauses.map(settle))).flat();
  }

  return { settled };
})();
