// The order of results. Each gives every matching document's number, and only as many as are asked for.
pullbook.order ??= (() => {
  const { sets, store } = pullbook;
  const { both, without } = sets;

  const SORTS = ["newest", "oldest"];

  /** By score. Among equals: entries from the newest, then releases from the newest, then the manual. */
  function* byScore(scored, entries) {
    for (const [, set] of scored) for (const part of [both, without]) yield* sets.members(part(set, entries));
  }

  /** Entries and releases are each numbered from the oldest, so they only need merging. The undated come last. */
  async function byDate(manifest, matches, isNewestFirst) {
    const [{ groups, codes }, releases] = await Promise.all([store.column("day"), store.releaseNotes()]);
    const dayOf = (number) =>
      number < manifest.entries ? groups[codes[number]][0] : releases.get(number)?.day;
    const [entries, noted, undated] = [[], [], []];
    for (const number of sets.members(matches))
      (dayOf(number) ? (releases.has(number) ? noted : entries) : undated).push(number);
    const merged = [];
    for (const number of entries) {
      while (noted.length && dayOf(noted[0]) >= dayOf(number)) merged.push(noted.shift());
      merged.push(number);
    }
    merged.push(...noted);
    return [isNewestFirst ? merged : merged.reverse(), undated].flat();
  }

  /** A function that gives the numbers in the order that the filters ask for. */
  async function of(manifest, { filters }, matches, scored, hasWords) {
    const { sort, mine } = Object.fromEntries(filters);
    const wanted = sort && pullbook.words.fieldValue(sort);
    let listed;
    if (SORTS.includes(wanted)) listed = await byDate(manifest, matches, wanted === "newest");
    else if (mine && manifest.mine && !hasWords)
      listed = (await store.file(manifest.mine.ranked)).filter((number) => sets.has(matches, number));
    return function numbers(start, end) {
      const found = [];
      for (const number of listed ?? byScore(scored, sets.below(manifest.size, manifest.entries))) {
        if (found.length >= end) break;
        found.push(number);
      }
      return found.slice(start);
    };
  }

  return { SORTS, of };
})();
