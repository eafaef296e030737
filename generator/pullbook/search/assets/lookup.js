// Find the documents that have a term. search/dictionary.py writes what this reads.
pullbook.lookup ??= (() => {
  "use strict";

  const { store } = pullbook;
  // How well a document matches, from worst to best. Zero is not at all.
  const LEVELS = { scattered: 1, text: 2, title: 3, titleWord: 4, exact: 5 };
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

  function unpack([names, lengths, encoded]) {
    const text = atob(encoded);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    let offset = 0;
    return names.split("\n").map((term, place) => {
      offset += lengths[place];
      return { term, set: new DataView(bytes.buffer, offset - lengths[place], lengths[place]) };
    });
  }

  /** A segment's terms from `low` to `high`, each with its set of documents. */
  async function between(segment, low, high) {
    const shards = [];
    for (let shard = rank(segment.shards, low) - 1; shard < rank(segment.shards, high); shard++) {
      if (shard >= 0) shards.push(store.file(`${segment.folder}/terms-${shard}.js`, unpack));
    }
    const loaded = (await Promise.all(shards)).flat();
    return loaded.filter(({ term }) => compare(low, term) <= 0 && compare(term, high) <= 0);
  }

  /** The terms that start with a prefix. For a broad one, a few stand in for them all. */
  function startingWith(segment, prefix) {
    const stored = segment.broad.indexOf(prefix);
    if (stored >= 0) return store.file(`${segment.folder}/prefix-${stored}.js`, unpack);
    return between(segment, prefix, prefix + LAST_CHARACTER);
  }

  function raise(levels, { first, size }, set, level) {
    const lift = (number) => {
      if (levels[first + number] < level) levels[first + number] = level;
    };
    const isBitmap = set.byteLength === Math.ceil(size / 16) * 2;
    for (let at = 0; at < set.byteLength; at += 2) {
      let value = set.getUint16(at, true);
      if (!isBitmap) lift(value);
      else for (; value; value &= value - 1) lift(at * 8 + 31 - Math.clz32(value & -value));
    }
  }

  /** Raise each document of the terms that `find` gives for a segment, to `levelOf` the term. */
  async function mark(levels, find, levelOf) {
    const markSegment = async (segment) => {
      for (const { term, set } of await find(segment)) raise(levels, segment, set, levelOf(term));
    };
    await Promise.all((await store.manifest()).segments.map(markSegment));
  }

  const fieldTerm = (name, value) => `:${name}:${pullbook.words.fieldValue(value)}`;
  const wordLevel = (word) => (term) =>
    term === word + IN_TITLE ? LEVELS.titleWord : term.endsWith(IN_TITLE) ? LEVELS.title : LEVELS.text;

  // Each of these raises `levels[n]` for every document `n` that it finds.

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

  return { LEVELS, word, prefix, field, commit };
})();
