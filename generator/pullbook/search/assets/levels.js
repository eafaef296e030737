// How well each document matches something, as a set of documents for each of `lookup.LEVELS`.
pullbook.levels ??= (() => {
  const { lookup, sets } = pullbook;
  const { either, both } = sets;
  const { LEVELS } = lookup;

  const blank = (manifest) => Object.keys(LEVELS).map(() => sets.empty(manifest.size));
  const atLeast = (levels, level) => levels.slice(level).reduce(either);
  const all = (levels) => atLeast(levels, 0);

  /** These documents at the lowest level, and none above. */
  const lowest = (manifest, set) => [set, ...blank(manifest).slice(1)];

  /** The documents that match a pattern, from `words.pattern`. */
  async function of(manifest, { starts = [], whole = [] }) {
    const levels = blank(manifest);
    await Promise.all([
      ...starts.map((start) => lookup.prefix(levels, start)),
      ...whole.map((word) => lookup.word(levels, word)),
    ]);
    return levels;
  }

  /** The documents that match any of several things, each as well as it matches the best. */
  const united = (several) => several.reduce((a, b) => a.map((set, level) => either(set, b[level])));

  /** The documents that match all of several things, each as well as it matches the worst. */
  const common = (several) =>
    several[0].map((_, level) => several.map((each) => atLeast(each, level)).reduce(both));

  const inside = (levels, set) => levels.map((each) => both(each, set));

  return { blank, atLeast, all, lowest, of, united, common, inside };
})();
