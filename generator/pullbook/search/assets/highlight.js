// Show where a query's words are in a title or an excerpt.
pullbook.highlight ??= (() => {
  const { element } = pullbook.site;
  const { fold, occurrences, phraseSpans } = pullbook.words;

  const EXCERPT = 190;
  const LEAD_IN = 24;
  const NEAR = 60; // a phone shows little more of an excerpt
  const MOST_WEIGHED = 200;
  const ASCII = /^[\0-\x7f]*$/;
  // One visible character: a letter with its accents, or half-width kana with its voicing mark.
  const CHARACTER = /.[\p{M}\uff9e\uff9f]*/gsu;

  /** Folded text, and a way from a place in it to the place in the original. */
  function foldWithOrigins(text) {
    if (ASCII.test(text)) return { folded: text, origin: (place) => place };
    let folded = "";
    const origins = [];
    for (const { 0: character, index } of text.matchAll(CHARACTER)) {
      folded += ASCII.test(character) ? character : fold(character);
      while (origins.length < folded.length) origins.push(index);
    }
    return { folded, origin: (place) => origins[place] ?? text.length };
  }

  /** How much of a term a pattern asks for. */
  function matchedLength(term, { starts = [], whole = [] }) {
    if (whole.includes(term)) return term.length;
    return Math.max(0, ...starts.map((start) => (term.startsWith(start) ? start.length : 0)));
  }

  function* termSpans(folded, patterns) {
    for (const { term, start } of patterns.length ? occurrences(folded) : []) {
      let end = start;
      let left = Math.max(...patterns.map((pattern) => matchedLength(term, pattern)));
      if (!left) continue;
      for (; left && end < folded.length; end++) if (!"-_".includes(folded[end])) left--;
      yield [start, end];
    }
  }

  /** The [start, end] of each match, in order and apart. */
  function spans(text, clauses) {
    const patterns = clauses.flatMap((clause) => clause.patterns ?? []);
    if (!patterns.length) return [];
    const { folded, origin } = foldWithOrigins(text);
    const all = [
      ...termSpans(
        folded,
        patterns.filter(({ phrase }) => !phrase),
      ),
      ...patterns.flatMap(({ phrase }) => (phrase ? phraseSpans(folded, phrase) : [])),
    ];
    const found = [];
    for (const [start, end] of all.sort(([a], [b]) => a - b)) {
      const last = found.at(-1);
      if (last && origin(start) <= last[1]) last[1] = Math.max(last[1], origin(end));
      else found.push([origin(start), origin(end)]);
    }
    return found;
  }

  function marked(text, clauses) {
    let done = 0;
    const nodes = spans(text, clauses).flatMap(([start, end]) => {
      const before = text.slice(done, start);
      done = end;
      return [before, element("mark", {}, text.slice(start, end))];
    });
    return [...nodes, text.slice(done)];
  }

  /** The clauses that look for words, and have no match in any of these texts. */
  const unseen = (clauses, ...texts) =>
    clauses.filter(
      (clause) => clause.patterns?.length && !clause.isOptional && !spans(texts.join(" "), [clause]).length,
    );

  /** The first stretch of a row's text that has the most different matches, if it has any. */
  function excerpt({ text, cut }, clauses) {
    const all = spans(text, clauses).slice(0, MOST_WEIGHED);
    const variety = ([from]) => {
      const near = all.filter(([start, end]) => start >= from && end <= from + NEAR);
      return new Set(near.map((span) => text.slice(...span).toLowerCase())).size;
    };
    const varieties = all.map(variety);
    const first = all[varieties.indexOf(Math.max(...varieties))];
    if (!first) return null;
    const space = text.indexOf(" ", first[0] - LEAD_IN);
    const start = first[0] <= LEAD_IN ? 0 : space >= 0 && space < first[0] ? space + 1 : first[0];
    const stretch = text.slice(start, start + EXCERPT);
    const continues = cut || start + EXCERPT < text.length;
    return (start ? "… " : "") + (continues ? `${stretch.replace(/ \S{0,20}$/, "")} …` : stretch);
  }

  return { marked, unseen, excerpt };
})();
