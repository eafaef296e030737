// Read what was typed: filters, references and words.
pullbook.query ??= (() => {
  "use strict";

  const { fold, lower, clip, split, pairs } = pullbook.words;

  const FILTERS = pullbook.facets.NAMES;
  // kind:fix, author:"Ada Lovelace"
  const TYPED_FILTER = new RegExp(`(?<!\\S)(${FILTERS.join("|")}):(?!:)(?:["“]([^"”]*)["”]?|(\\S*))`, "gi");
  // https://github.com/octo/app/pull/7/files, github.com/octo/app/commit/1a2b3c4
  const ADDRESS =
    /^\W*(?:https?:\/\/)?(?:www\.)?([^/]+\/[^/]+\/[^/]+)\/(?:pull\/(\d+)|commit\/([\da-f]{7,40}))/i;
  // #7, app#7, (octo/app#7)
  const NUMBERED = /^\W*([\w./:-]*)#(\d+)\W*$/;
  // 7, but not the 17 of c++17
  const BARE_NUMBER = /^\(?(\d+)[).,]?$/;
  // The "PR " of "PR 7"
  const BEFORE_NUMBER = /(?<!\S)(?:pr|pull request)\s*(?=#?\d+(?!\S))/gi;
  const COMMIT_ID = /^[\da-f]{7,40}$/;
  // From one of these endings to its other number: caches, fixes, libraries, library
  const PLURALS = [
    [/(?<=.[^s])s$/, ""],
    [/(?<=.(?:[sxz]|[cs]h))es$/, ""],
    [/(?<=..)ies$/, "y"],
    [/(?<=.[^aeou])y$/, "ies"],
  ];

  /**
   * A document must satisfy every clause, and each in any one of its ways:
   *   prefix         it has a term that starts so
   *   forms          it has one of these terms
   *   pieces         it satisfies all of these clauses
   *   number, commit it is that pull request or commit, in the repository or project `within` if that is given
   */
  function clausesOf(chunk) {
    const address = ADDRESS.exec(chunk);
    if (address) return [{ within: address[1], number: address[2], commit: address[3] }];
    const [, within, number] = NUMBERED.exec(chunk) ?? [];
    if (number) return [within ? { within, number } : { number, forms: [number] }];
    const [, bare] = BARE_NUMBER.exec(chunk) ?? [];
    if (bare) return [{ ...wordClause(bare), number: bare }];
    const { words, runs } = split(chunk);
    return [...words.map(([word]) => wordClause(lower(word))), ...runs.flatMap(([run]) => runClauses(run))];
  }

  function wordClause(word) {
    const pieces = word.split(/[-_]+/).map(clip);
    const prefix = clip(pieces.join(""));
    const clause = { prefix, forms: otherNumbers(prefix) };
    if (pieces.length === 1) {
      return { ...clause, commit: COMMIT_ID.test(word) && word };
    }
    // Only the last piece may be half typed.
    const whole = pieces
      .slice(0, -1)
      .map((piece) => ({ forms: [piece, `${piece}s`, ...otherNumbers(piece)] }));
    return { ...clause, pieces: [...whole, wordClause(pieces.at(-1))] };
  }

  function runClauses(run) {
    const all = pairs(run);
    return all.length === 1 ? [{ prefix: run }] : all.slice(0, -1).map((pair) => ({ forms: [pair] }));
  }

  /** What the word's singular or plural may be, where that does not simply start with the word. */
  function otherNumbers(word) {
    return PLURALS.filter(([ending]) => ending.test(word)).map(([ending, other]) =>
      word.replace(ending, other),
    );
  }

  /** `text` is what remains without the filters, and `filters` is a list of [name, value]. */
  function parse(typed) {
    const filters = [];
    const take = (_, name, quoted, bare) => {
      if (quoted || bare) filters.push([name.toLowerCase(), quoted || bare]);
      return "";
    };
    const text = typed.replace(TYPED_FILTER, take).trim().replace(/\s+/g, " ");
    return { text, filters, clauses: fold(text).replace(BEFORE_NUMBER, "").split(" ").flatMap(clausesOf) };
  }

  return { FILTERS, parse };
})();
