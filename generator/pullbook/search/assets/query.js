// Read what was typed: filters, operators, references, phrases and words.
pullbook.query ??= (() => {
  "use strict";

  const { references } = pullbook;
  const { fold, lower, clip, split, pairs, parts, pattern } = pullbook.words;

  const FILTERS = pullbook.facets.NAMES;
  // What GitHub's `is:` means, in this site's states.
  const UNMERGED = ["open", "draft", "closed"];
  const STATES_OF = new Map([
    ["open", ["open", "draft"]],
    ["draft", ["draft"]],
    ["merged", ["merged", "reverted"]],
    ["reverted", ["reverted"]],
    ["unmerged", UNMERGED],
    ["closed", ["closed", "merged", "reverted"]],
  ]);

  // A Markdown link; a "quoted phrase"; author:"Ada Lovelace", which may be half typed; or anything but spaces.
  const TOKEN = new RegExp(String.raw`${references.LINK.source}|-?\(?["“][^"”]+["”]|-?\w+:["“][^"”]*["”]?|\S+`, "g");
  const PHRASE = /^\(?["“]([^"”]+)["”]$/;
  // kind:fix, but not std::map
  const QUALIFIED = /^(\w+):(?!:)["“]?([^"”]*)["”]?$/;
  // milestone:v2, but not http://host or AssertionError:x
  const LIKE_A_QUALIFIER = /^[a-z][a-z-]+:(?=[^:/])/;
  // -graph and -"out of memory", but not --graph, -x or -1
  const NEGATED = /^-(?=["“]|\p{L}\S)/u;
  // 7, but not the 17 of c++17
  const BARE_NUMBER = /^\(?(\d+)[).,]?$/;
  // The "PR " of "PR 7"
  const BEFORE_NUMBER = /(?<!\S)(?:pr|pull request)\s*(?=#?\d+(?!\S))/gi;
  const COMMIT_ID = /^[\da-f]{7,40}$/;

  /**
   * A document must satisfy every clause. Each has its `text` as typed, and is one of these:
   *   pieces          a word, or an identifier's words; with `number` or `commit` if it could be that too
   *   unspaced        a run of Chinese, Japanese or Korean, all of whose `patterns` must match
   *   isReference     the pull request `number` or the `commit`, in the repository or project `within` if given
   *   phrase          these parts, in this order
   *   filters, type   a condition that is no chip: `is:open`, `is:pr`, or a filter beside an operator
   *   not             a list of clauses that it must not satisfy
   *   any             lists of clauses, of which it must satisfy one
   * `patterns` say what to highlight. `qualifier` is a `name:` that is not known, and was read as words.
   */
  function clausesOf(token) {
    const [, quoted] = PHRASE.exec(token) ?? [];
    if (quoted) return phraseClauses(quoted);
    const condition = conditionOf(token);
    if (condition) return [{ text: token, ...condition }];
    const folded = fold(token);
    const reference = references.read(folded);
    if (reference) return [referenceClause(reference)];
    const [, number] = BARE_NUMBER.exec(folded) ?? [];
    if (number) return [{ ...wordClause(number), number }];
    const { words, runs } = split(folded);
    const clauses = [...words.map(([word]) => wordClause(word)), ...runs.map(([run]) => runClause(run))];
    const qualifier = LIKE_A_QUALIFIER.test(token) && token;
    return clauses.map((clause) => ({ ...clause, qualifier }));
  }

  /** The [name, value] of each filter that a token gives, or null if it is no filter. */
  function filtersOf(token) {
    const [, typed = "", value] = QUALIFIED.exec(token) ?? [];
    const name = typed.toLowerCase();
    if (!FILTERS.includes(name)) return null;
    const values = name === "label" && !/["“]/.test(token) ? value.split(",") : [value];
    return values.filter(Boolean).map((each) => [name, each]);
  }

  function conditionOf(token) {
    const filters = filtersOf(token);
    if (filters) return { filters };
    const [, name, value] = QUALIFIED.exec(token.toLowerCase()) ?? [];
    if (name !== "is" && name !== "type") return null;
    if (value === "pr" || value === "issue") return { type: value };
    if (name === "is" && !value) return { filters: [] }; // half typed
    const states = name === "is" && STATES_OF.get(value);
    return states ? { is: value, filters: states.map((state) => ["state", state]) } : null;
  }

  function wordClause(text) {
    const pieces = lower(text).split(/[-_]+/).map(clip);
    const commit = COMMIT_ID.test(lower(text)) && lower(text);
    return { text, pieces, commit, patterns: [...new Set([clip(pieces.join("")), ...pieces])].map(pattern) };
  }

  function runClause(text) {
    const all = pairs(text);
    const patterns = all.length === 1 ? [{ starts: all }] : all.slice(0, -1).map((pair) => ({ whole: [pair] }));
    return { text, unspaced: true, patterns };
  }

  function referenceClause({ within, number, commit }) {
    const text = (within ?? "") + (number ? `#${number}` : `@${commit.slice(0, 7)}`);
    // A number with no place also finds the entries that mention it.
    const patterns = number && !within ? [{ whole: [number] }] : [];
    return { text, isReference: true, within, number, commit, patterns };
  }

  function phraseClauses(quoted) {
    const folded = fold(quoted);
    const phrase = parts(folded).map(({ part }) => part);
    const runs = split(folded).runs.map(([run]) => runClause(run));
    return phrase.length ? [{ text: quoted.trim(), phrase, runs, patterns: [{ phrase: phrase.join("") }] }] : [];
  }

  /** A token's clauses, with the `-` or the `NOT` before it. */
  function operandOf(token, afterNot) {
    const text = token.replace(NEGATED, "");
    const clauses = clausesOf(text).filter(({ filters }) => filters?.length !== 0);
    return (afterNot || text !== token) && clauses.length ? [{ text, not: clauses }] : clauses;
  }

  /** Tokens in groups, of which one member must match. `OR` joins its two neighbours. */
  function alternatives(tokens) {
    const groups = [];
    let [joins, afterNot] = [false, false];
    for (const token of tokens) {
      if (token[0] === "OR" && groups.length) joins = true;
      else if (token[0] === "NOT" && token !== tokens.at(-1)) afterNot = true;
      else if (token[0] !== "AND" || !groups.length) {
        const filters = afterNot ? null : filtersOf(token[0]);
        const operand = { token, afterNot, filters, clauses: operandOf(token[0], afterNot) };
        if (!operand.clauses.length && !filters) continue;
        if (joins) groups.at(-1).push(operand);
        else groups.push([operand]);
        [joins, afterNot] = [false, false];
      }
    }
    return groups;
  }

  function anyClause(group) {
    const any = group.map(({ clauses }) => clauses).filter((clauses) => clauses.length);
    const options = group.map(({ token, afterNot }) => (afterNot ? "NOT " : "") + token[0]);
    const patterns = any.flat().flatMap((clause) => clause.patterns ?? []);
    return any.length ? [{ text: options.join(" OR "), any, options, patterns }] : [];
  }

  /** `text` is what remains without the filters, and `filters` is a list of [name, value]. */
  function parse(typed) {
    const line = typed.trim().replace(/\s+/g, " ");
    const tab = !references.LINK.test(line) && references.inTabTitle(line);
    if (tab) return { typed, text: line, filters: [], clauses: [referenceClause(tab)] };
    const [filters, clauses, kept] = [[], [], line.split("")];
    const blanked = line.replace(BEFORE_NUMBER, (words) => " ".repeat(words.length));
    for (const group of alternatives([...blanked.matchAll(TOKEN)])) {
      const [first] = group;
      if (group.length > 1) clauses.push(...anyClause(group));
      else if (!first.filters) clauses.push(...first.clauses);
      else {
        filters.push(...first.filters);
        kept.fill("", first.token.index, first.token.index + first.token[0].length + 1);
      }
    }
    return { typed, text: kept.join("").trim(), filters, clauses };
  }

  /** Whether a clause only narrows the results, and so has no part in their order. */
  const isCondition = ({ filters, type, not }) => Boolean(filters || type || not);

  /** These clauses, and all those inside them. */
  const flattened = (clauses) => clauses.flatMap((clause) => [clause, ...flattened(clause.not ?? clause.any?.flat() ?? [])]);

  return { FILTERS, parse, isCondition, flattened };
})();
