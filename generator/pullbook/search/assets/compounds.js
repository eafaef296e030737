// Match words, however they are run together: `cuda graph`, `cudagraph`, `CUDAGraph` and `cuda_graph` are one search.
pullbook.compounds ??= (() => {
  const { levels, sets, vocabulary } = pullbook;
  const { LEVELS } = pullbook.lookup;
  const { clip, parts, pattern, wholeWord } = pullbook.words;

  const LONGEST_RUN = 6; // of words that may be written as one
  const SHORT_WORD = 2; // `kv` in `kv cache` is a word, not the start of one
  // Any one of these shows that the site spells a word apart too. See docs/development/search-index.md.
  const SHARE_OF_TEXTS = 0.5; // of the documents with the word, this many have all its subwords
  const SHARE_OF_TITLES = 0.05; // the same for titles, where words seldom meet by chance
  const TITLES_APART = 0.25; // for each title with the word, this many have only its subwords
  // A rare word gives too little evidence, and a few more results do it no harm.
  const RARE = 20;
  const FEW = 5;

  const isNumber = (word) => /^\d+$/.test(word);

  /** Whether these subwords are the word, as in `dataloader`, and not there by chance, as in `without`. */
  async function isCompound(manifest, word, subwords) {
    if (subwords.length === 2 && isNumber(subwords[1])) return true; // llama3
    const [solid, ...each] = await Promise.all(
      [pattern(word), ...subwords.map(wholeWord)].map((one) => levels.of(manifest, one)),
    );
    const [texts, titles] = [LEVELS.scattered, LEVELS.title].map((level) => {
      const [asOne, apart] = [solid, levels.common(each)].map((found) => levels.atLeast(found, level));
      const inBoth = sets.count(sets.both(asOne, apart));
      return { asOne: sets.count(asOne), inBoth, onlyApart: sets.count(apart) - inBoth };
    });
    const reaches = (count, share, of) => count > 0 && count >= share * of;
    return (
      reaches(texts.inBoth, SHARE_OF_TEXTS, texts.asOne) ||
      reaches(titles.inBoth, SHARE_OF_TITLES, titles.asOne) ||
      reaches(titles.onlyApart, TITLES_APART, titles.asOne) ||
      (texts.asOne <= RARE && texts.onlyApart > 0 && texts.onlyApart <= FEW)
    );
  }

  /** The words that a word is made of, or the word alone. `hint` is how it was typed, if that shows them. */
  async function subwordsOf(manifest, word, hint = []) {
    const readings = await vocabulary.readings(word);
    if (!readings.length && hint.length > 1 && hint.every((subword) => subword.length > SHORT_WORD))
      readings.push(hint);
    const verdicts = await Promise.all(readings.map((subwords) => isCompound(manifest, word, subwords)));
    const subwords = readings[verdicts.indexOf(true)];
    if (!subwords) return [word];
    return (await Promise.all(subwords.map((subword) => subwordsOf(manifest, subword)))).flat();
  }

  /** The clause with its compounds taken apart. */
  async function takenApart(manifest, clause) {
    if (!clause.subwords || (clause.commit && /\d/.test(clause.commit))) return clause;
    const hints = clause.text.split(/[-_]+/).map((typed) => parts(typed).map(({ part }) => part));
    const subwords = await Promise.all(clause.subwords.map((word, at) => subwordsOf(manifest, word, hints[at])));
    return { ...clause, subwords: subwords.flat() };
  }

  /** Each stretch of two or more words that could be written as one. A null stands between words that cannot. */
  function* runs(words) {
    for (let start = 0; start < words.length; start++) {
      for (let end = start + 2; end <= Math.min(words.length, start + LONGEST_RUN); end++) {
        const [before, next] = words.slice(end - 2, end);
        if (!before || !next || (/\d$/.test(before) && /^\d/.test(next))) break;
        yield { start, end, joined: clip(words.slice(start, end).join("")) };
      }
    }
  }

  /** For each of a row of words, the patterns that find it: its own, then those of the runs that it is in. */
  function patternsOf(words, own, joinedAs) {
    const all = [...runs(words)].map((run) => ({ ...run, pattern: joinedAs(run.joined) }));
    const covering = (at) =>
      all.filter(({ start, end }) => start <= at && at < end).map((run) => run.pattern);
    return words.map((word, at) => (word ? [own(word, at), ...covering(at)] : []));
  }

  /**
   * Give each clause of words its `ways`: for each subword, the patterns of which one must match.
   * Its words may be run together with those of its neighbours.
   */
  async function resolved(manifest, typed) {
    const clauses = await Promise.all(typed.map((clause) => takenApart(manifest, clause)));
    const words = clauses.flatMap(({ subwords }) => subwords ?? [null]);
    const own = (word, at) => {
      if (word.length > SHORT_WORD) return pattern(word);
      if (isNumber(word) && words[at - 1]) return { whole: [word], starts: [`${word}.`] }; // cuda 12, but not #1234
      return words[at + 1] ? wholeWord(word) : pattern(word);
    };
    const all = patternsOf(words, own, pattern);
    return clauses.map((clause, at) => {
      const ways = all.splice(0, clause.subwords?.length ?? 1);
      if (!clause.subwords) return clause;
      const joined = ways.length > 1 ? [pattern(clip(clause.subwords.join("")))] : [];
      const wasSplit = clause.subwords.length > typed[at].subwords.length;
      return { ...clause, ways, joined, wasSplit, patterns: [...joined, ...ways.flat()] };
    });
  }

  /** The same for a long pasted text, whose words are looked for only as they are spelled. */
  function asSpelled(clause) {
    if (!clause.subwords) return clause;
    const word = clip(clause.subwords.join(""));
    const patterns = [word.length > SHORT_WORD ? pattern(word) : wholeWord(word)];
    return { ...clause, ways: [patterns], joined: [], patterns };
  }

  return { resolved, asSpelled, patternsOf };
})();
