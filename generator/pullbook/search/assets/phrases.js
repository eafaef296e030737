// Which documents have a phrase. The index has no positions, so the text of those with its words is read.
pullbook.phrases ??= (() => {
  const { sets, store } = pullbook;
  const { fold, phraseSpans } = pullbook.words;

  // How many files of rows one search may load for its phrases, which keeps it under 300 KB.
  const FILES = 100;
  const FILES_ON_LARGE_SITE = 36;
  const MORE = 8;

  let effort = 1;

  /** Let the following searches read more. */
  const allowMore = () => (effort *= MORE);
  const isMoreAllowed = () => effort > 1;

  /** The reading of one search, whose phrases share an allowance. */
  function reader(manifest) {
    const allowance = effort * (manifest.entries > store.LARGE_SITE ? FILES_ON_LARGE_SITE : FILES);
    const files = new Set();

    function mayRead(number) {
      const { folder, first, block } = store.segmentOf(manifest, number);
      const file = `${folder}/${Math.floor((number - first) / block)}`;
      if (files.size < allowance) files.add(file);
      return files.has(file);
    }

    /**
     * Read the documents of each set in turn. Gives the set `having` the phrase, the set that is `unread`, and
     * the set that is `tooLong`: their stored text lacks the phrase, but is not all of their text.
     */
    return async function read(letters, likeliestFirst) {
      const [having, unread, tooLong] = [0, 0, 0].map(() => sets.empty(manifest.size));
      const chosen = [];
      for (const number of new Set(likeliestFirst.flatMap((set) => [...sets.members(set)]))) {
        if (mayRead(number)) chosen.push(number);
        else sets.add(unread, number);
      }
      const hasIt = (text) => text && phraseSpans(fold(text), letters).length > 0;
      (await store.rows(chosen)).forEach((row, place) => {
        if ([row.title, row.author, row.text].some(hasIt)) sets.add(having, chosen[place]);
        else if (row.cut) sets.add(tooLong, chosen[place]);
      });
      return { having, unread, tooLong };
    };
  }

  return { reader, allowMore, isMoreAllowed };
})();
