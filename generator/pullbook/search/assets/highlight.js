// Show where a query's words are in a title or an excerpt.
pullbook.highlight ??= (() => {
  "use strict";

  const { element } = pullbook.site;
  const { fold, occurrences } = pullbook.words;

  const EXCERPT = 190;
  const LEAD_IN = 24;
  const ASCII = /^[\0-\x7f]*$/;
  // One visible character: a letter with its accents, or half-width kana with its voicing mark.
  const CHARACTER = /[^][\p{M}\uff9e\uff9f]*/gu;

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

  /** How much of a term a clause asks for. */
  function matchedLength(term, { prefix, forms }) {
    if (forms?.includes(term)) return term.length;
    return prefix && term.startsWith(prefix) ? prefix.length : 0;
  }

  /** The [start, end] of each match, in order and apart. */
  function spans(text, clauses) {
    if (!clauses.length) return [];
    const wanted = clauses.flatMap((clause) => [clause, ...(clause.pieces ?? [])]);
    const { folded, origin } = foldWithOrigins(text);
    const found = [];
    for (const { term, start } of [...occurrences(folded)].sort((a, b) => a.start - b.start)) {
      let end = start;
      let left = Math.max(...wanted.map((clause) => matchedLength(term, clause)));
      if (!left) continue;
      for (; left && end < folded.length; end++) if (!"-_".includes(folded[end])) left--;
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

  /** The clauses that have no match in any of these texts. */
  const unseen = (clauses, ...texts) => clauses.filter((clause) => !spans(texts.join(" "), [clause]).length);

  /** The stretch of a row's text around its first match, if it has one. */
  function excerpt({ text, cut }, clauses) {
    const [first] = spans(text, clauses);
    if (!first) return null;
    const space = text.indexOf(" ", first[0] - LEAD_IN);
    const start = first[0] <= LEAD_IN ? 0 : space >= 0 && space < first[0] ? space + 1 : first[0];
    const stretch = text.slice(start, start + EXCERPT);
    const continues = cut || start + EXCERPT < text.length;
    return (start ? "… " : "") + (continues ? `${stretch.replace(/ \S{0,20}$/, "")} …` : stretch);
  }

  return { marked, unseen, excerpt };
})();
