// Find the documents that have a term. search/dictionary.py writes what this reads.
pullbook.lookup ??= (() => {
  const { sets, store } = pullbook;
  // How well a document matches, from worst to best. `levels` holds a set of documents for each.
  const LEVELS = { scattered: 0, text: 1, title: 2, titleWord: 3, exact: 4 };
  const IN_TITLE = "!";
  const LAST_CHARACTER = "\u{10ffff}";

  /** Order by code point, as Python does; `<` would misplace characters beyond U+FFFF. */
  function compare(a, b) {
    let at = 0;
    while (at < a.length && a[at] === b[at]) at++;
    return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
  }

  /** How many of the sorted terms come no later than this one. */
  function rank(sorted, term) {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (compare(sorted[middle], term) <= 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** A shard's terms in order, each with its set of documents as a string of bytes. */
  function unpack([names, lengths, encoded]) {
    const bytes = atob(encoded);
    let end = 0;
    const packed = lengths.map((length) => {
      end += length;
      return bytes.slice(end - length, end);
    });
    return { terms: names.split("\n"), packed };
  }

  const stretch = ({ terms, packed }, start = 0, end = terms.length) =>
    terms.slice(start, end).map((term, place) => ({ term, bytes: packed[start + place] }));

  /** A segment's terms from `low` to `high`, each with its set of documents. */
  async function between(segment, low, high) {
    const shards = [];
    for (let shard = rank(segment.shards, low) - 1; shard < rank(segment.shards, high); shard++) {
      if (shard >= 0) shards.push(store.file(`${segment.folder}/terms-${shard}.js`, unpack));
    }
    return (await Promise.all(shards)).flatMap((shard) => {
      const past = rank(shard.terms, low);
      return stretch(shard, shard.terms[past - 1] === low ? past - 1 : past, rank(shard.terms, high));
    });
  }

  /** The terms that start with a prefix. For a broad one, a few stand in for them all. */
  function startingWith(segment, prefix) {
    const stored = segment.broad.indexOf(prefix);
    if (stored >= 0) return store.file(`${segment.folder}/prefix-${stored}.js`, unpack).then(stretch);
    return between(segment, prefix, prefix + LAST_CHARACTER);
  }

  function addPacked(set, { first, size }, bytes) {
    const isBitmap = bytes.length === Math.ceil(size / 16) * 2;
    for (let at = 0; at < bytes.length; at += 2) {
      const value = bytes.charCodeAt(at) | (bytes.charCodeAt(at + 1) << 8);
      if (isBitmap) sets.add(set, first + at * 8, value);
      else sets.add(set, first + value);
    }
  }

  /** Add each document of the terms that `find` gives for a segment, at `levelOf` the term. */
  async function mark(levels, find, levelOf) {
    const markSegment = async (segment) => {
      for (const { term, bytes } of await find(segment)) addPacked(levels[levelOf(term)], segment, bytes);
    };
    await Promise.all((await store.manifest()).segments.map(markSegment));
  }

  const fieldTerm = (name, value) => `:${name}:${pullbook.words.fieldValue(value)}`;
  const wordLevel = (word) => (term) =>
    term === word + IN_TITLE ? LEVELS.titleWord : term.endsWith(IN_TITLE) ? LEVELS.title : LEVELS.text;

  // Each of these adds the documents that it finds to `levels`.

  const word = (levels, term) =>
    mark(levels, (segment) => between(segment, term, term + IN_TITLE), wordLevel(term));
  const prefix = (levels, start) => mark(levels, (segment) => startingWith(segment, start), wordLevel(start));

  function field(levels, name, value) {
    const term = fieldTerm(name, value);
    return mark(
      levels,
      (segment) => between(segment, term, term),
      () => LEVELS.exact,
    );
  }

  function commit(levels, id) {
    const [wanted, short] = [fieldTerm("commit", id), fieldTerm("commit", id.slice(0, 7))];
    // A page may have shown only the first seven digits of the id that is asked for.
    const agrees = ({ term }) => term.startsWith(wanted) || wanted.startsWith(term);
    const find = async (segment) => (await startingWith(segment, short)).filter(agrees);
    return mark(levels, find, () => LEVELS.exact);
  }

  /** What `find` gives for each segment, the largest first. */
  async function gathered(find) {
    const { segments } = await store.manifest();
    return (await Promise.all([...segments].sort((a, b) => b.size - a.size).map(find))).flat();
  }

  /** The commonest words, which are stored as the answer to the empty prefix. */
  const commonWords = () =>
    gathered(({ folder, broad }) =>
      store.file(`${folder}/prefix-${broad.indexOf("")}.js`, (words) => words.split(" ")),
    );

  /** The words in the shards where this one would be. */
  async function wordsBeside(word) {
    const shardOf = ({ folder, shards }) =>
      rank(shards, word) && store.file(`${folder}/terms-${rank(shards, word) - 1}.js`, unpack);
    const terms = (await gathered(shardOf)).flatMap((shard) => shard.terms ?? []);
    return terms.filter((term) => !term.startsWith(":")).map((term) => term.replace(IN_TITLE, ""));
  }

  return { LEVELS, word, prefix, field, commit, commonWords, wordsBeside };
})();
