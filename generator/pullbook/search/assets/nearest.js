// What a reader may have meant by a filter's value that the site does not have.
pullbook.nearest ??= (() => {
  const { element } = pullbook.site;
  const { slips } = pullbook.vocabulary;
  const { fieldValue } = pullbook.words;

  const MOST = 3;

  /** Lower is nearer. A spelling that starts with what was typed, or has it, beats a slip of one letter. */
  function remoteness(typed, spelling) {
    if (spelling.startsWith(typed)) return 0.5 - 0.5 * (typed.length / spelling.length);
    if (typed.length > 2 && spelling.includes(typed)) return 1 - 0.5 * (typed.length / spelling.length);
    const most = Math.min(3, Math.ceil(typed.length / 4));
    const found = Math.abs(typed.length - spelling.length) > most ? Infinity : slips(typed, spelling);
    if (found <= most) return found;
    return spelling.length > 2 && typed.startsWith(spelling) ? most + 1 : Infinity;
  }

  /** The few values that are spelled most like `typed`. Among equals, the earlier comes first. */
  function among(values, typed, spellingsOf) {
    const wanted = fieldValue(typed);
    const score = (value) =>
      Math.min(...spellingsOf(value).map((each) => remoteness(wanted, fieldValue(each))));
    const scored = values.map((value) => [score(value), value]).filter(([points]) => points < Infinity);
    return scored
      .sort(([a], [b]) => a - b)
      .slice(0, MOST)
      .map(([, value]) => value);
  }

  /** "a, b or c", of strings or elements. */
  const series = (items, joint) =>
    items.map((item, place) => [place === 0 ? "" : place < items.length - 1 ? ", " : ` ${joint} `, item]);

  /** A link to each value, in a question; or nothing if there are none. */
  function question(values, addressOf) {
    const links = values.map((value) => element("a", { href: addressOf(value) }, value));
    return links.length > 0 && [" Did you mean ", series(links, "or"), "?"];
  }

  return { among, series, question };
})();
