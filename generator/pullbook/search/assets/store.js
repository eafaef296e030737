// The index's files, each loaded once and only when asked for. search/index.py writes them.
pullbook.store ??= (() => {
  // The facts in a row. A manual page has only the first two, and a release has no `state`.
  // `home` is the project, and the repository if its name differs. `fork` is the repository, if that is a fork.
  const ROW = `url title home number commit fork state kind probable guessed author day dayLabel
    release summary`.split(/\s+/);

  const LARGE_SITE = 30_000; // as in index.py: past this many entries, a row has little of its text

  const { load, manifest } = pullbook.site;
  const file = (path, unpack) => load(`index/${path}`, unpack);

  /** Every entry's values for one filter: entry `n` has `groups[codes[n]]`. */
  async function column(name) {
    const { columns, entries } = await manifest();
    return file(columns[name].file, ({ groups, codes, starts }) => {
      if (!starts) return { groups, codes };
      const all = new Uint32Array(entries);
      for (const [run, start] of starts.entries()) all.fill(codes[run], start, starts[run + 1]);
      return { groups, codes: all };
    });
  }

  /** Each release that has notes, by the number of its document. */
  async function releaseNotes() {
    const { notes } = await manifest();
    const release = ([repository, tag, day], place) => [notes.first + place, { repository, tag, day }];
    return notes ? file(notes.file, (listed) => new Map(listed.map(release))) : new Map();
  }

  const segmentOf = ({ segments }, number) =>
    segments.find(({ first, size }) => number >= first && number < first + size);

  /** What a result shows of each of these documents. */
  async function rows(numbers) {
    const layout = await manifest();
    const row = async (number) => {
      const segment = segmentOf(layout, number);
      const place = number - segment.first;
      const block = await file(`${segment.folder}/rows-${Math.floor(place / segment.block)}.js`);
      const [values, text] = block[place % segment.block];
      const facts = Object.fromEntries(values.map((value, at) => [ROW[at], value || null]));
      const summary = typeof facts.summary === "number" ? text.slice(0, facts.summary) : facts.summary;
      return { ...facts, summary, text, cut: text.length >= segment.text };
    };
    return Promise.all(numbers.map(row));
  }

  return { LARGE_SITE, file, manifest, column, releaseNotes, segmentOf, rows };
})();
