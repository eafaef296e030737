// The site's commonest words, and what they say of a typed one: its likely spelling, and the words in it.
pullbook.vocabulary ??= (() => {
  const { lookup } = pullbook;
  const { otherNumbers } = pullbook.words;

  const SHORTEST_COMPOUND = 5;
  const SHORTEST_SUBWORD = 2;
  const MOST_SUBWORDS = 5;
  const READINGS = 2; // of one word, since each costs shards
  const SHORTEST_MISSPELT = 4;
  const LONG_WORD = 8; // it may have two slips

  let loading;

  /** A set, the commonest first. */
  function common() {
    loading ??= lookup.commonWords().then((words) => new Set(words));
    loading.catch(() => (loading = null));
    return loading;
  }

  /** Each way to cut text into `count` words. */
  function* cuts(text, count, isWord) {
    if (count === 1) return isWord(text) && (yield [text]);
    for (let end = SHORTEST_SUBWORD; end < text.length; end++) {
      const first = text.slice(0, end);
      if (isWord(first)) for (const rest of cuts(text.slice(end), count - 1, isWord)) yield [first, ...rest];
    }
  }

  /** The likeliest ways to read a word as several: `cuda` and `graphs` for `cudagraphs`. */
  async function readings(word) {
    if (word.length < SHORTEST_COMPOUND || !/^\p{L}[\p{L}\d]*$/u.test(word)) return [];
    const words = await common();
    const isWord = (text) =>
      /^\d+$/.test(text) || [text, ...otherNumbers(text)].some((form) => words.has(form));
    const shortest = (subwords) => Math.min(...subwords.map((subword) => subword.length));
    // The last subword may be the start of a word, and the `in` of `within` starts too many.
    const isSound = (subwords) => !/\d \d| \D.$/.test(subwords.join(" "));
    for (let count = 2; count <= MOST_SUBWORDS && count * 3 <= word.length + 1; count++) {
      const found = [...cuts(word, count, isWord)].filter(isSound);
      if (found.length) return found.sort((a, b) => shortest(b) - shortest(a)).slice(0, READINGS);
    }
    return [];
  }

  /** How many letters must be added, dropped, changed or swapped with the next to turn one word into another. */
  function slips(a, b) {
    let [older, last] = [[], Array.from({ length: b.length + 1 }, (_, at) => at)];
    for (let i = 1; i <= a.length; i++) {
      const row = [i];
      for (let j = 1; j <= b.length; j++) {
        const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
        const changed = a[i - 1] === b[j - 1] ? last[j - 1] : last[j - 1] + 1;
        row[j] = Math.min(last[j] + 1, row[j - 1] + 1, changed, swapped ? older[j - 2] + 1 : Infinity);
      }
      [older, last] = [last, row];
    }
    return last[b.length];
  }

  /** The commonest of the nearest words, if any is within `most` slips. */
  function nearest(word, words, most) {
    let best = null;
    for (const other of words) {
      const count = Math.abs(other.length - word.length) > most ? Infinity : slips(word, other);
      if (count && count <= most) [best, most] = [other, count - 1];
    }
    return best;
  }

  const mayBeMisspelt = (word) => word.length >= SHORTEST_MISSPELT && /^\p{L}/u.test(word);

  /** What a word that matches nothing may have meant. Rare words are known only if they sort near it. */
  async function spelling(word) {
    if (!mayBeMisspelt(word)) return null;
    const [words, beside] = await Promise.all([common(), lookup.wordsBeside(word)]);
    return nearest(word, [...words, ...beside], word.length < LONG_WORD ? 1 : 2);
  }

  /** The common word that a rare one is a slip away from. Authors make the same slips as readers. */
  async function commonerSpelling(word) {
    if (word.length < LONG_WORD || !mayBeMisspelt(word)) return null;
    const words = await common();
    const other = words.has(word) ? null : nearest(word, words, 1);
    return other && !other.startsWith(word) && !word.startsWith(other) ? other : null;
  }

  return { readings, slips, spelling, commonerSpelling };
})();
