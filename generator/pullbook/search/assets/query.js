// Read what was typed: filters, operators, references, phrases and words.
pullbook.query ??= (() => {
  const { facets, logs, references } = pullbook;
  const { fold, lower, clip, split, pairs, parts } = pullbook.words;

  // What GitHub's `is:` means, in this site's states.
  const STATES_OF = new Map([
    ["open", ["open", "draft"]],
    ["draft", ["draft"]],
    ["merged", ["merged", "reverted"]],
    ["reverted", ["reverted"]],
    ["unmerged", ["open", "draft", "closed"]],
    ["closed", ["closed", "merged", "reverted"]],
  ]);

  // A Markdown link; a "quoted phrase"; author:"Ada Lovelace", which may be half typed; or anything but spaces.
  const TOKEN = new RegExp(
    String.raw`${references.LINK.source}|[-(]*(?:["“][^"”]+["”]|\w+:["“][^"”]*["”]?)|\S+`,
    "g",
  );
  const JOINING = ["OR", "AND"];
  const GROUPING = / (?:OR|AND) |(?<!\S)(?:-|NOT )\(/;
  const PHRASE = /^\(*["“]([^"”]+)["”]$/;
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
   *   subwords          a word, or an identifier's words; with `number` or `commit` if it could be that too
   *   unspaced        a run of Chinese, Japanese or Korean, all of whose `patterns` must match
   *   isReference     the pull request `number` or the `commit`, in the repository or project `within` if given
   *   phrase          these parts, in this order
   *   filters, type   a condition that is no chip: `is:open`, `is:pr`, or a filter beside an operator
   *   not             a list of clauses that it must not satisfy
   *   any             lists of clauses, of which it must satisfy one
   * A matched clause's `patterns` say what to highlight. `qualifier` is an unknown `name:`, read as words.
   * A `not` that `isDashed` may yet prove to be an `option`. The words of a log's `framing` only rank.
   * @returns {Clause[]}
   */
  function clausesOf(token) {
    const [, quoted] = PHRASE.exec(token) ?? [];
    if (quoted) return phraseClauses(quoted);
    const framing = logs.framing(token);
    if (framing) return clausesOf(framing).map((clause) => ({ ...clause, framing: token }));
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
    if (!facets.NAMES.includes(name)) return null;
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
    const subwords = lower(text).split(/[-_]+/).map(clip);
    const commit = COMMIT_ID.exec(lower(text))?.[0];
    return { text, subwords, commit };
  }

  function runClause(text) {
    const all = pairs(text);
    const patterns =
      all.length === 1 ? [{ starts: all }] : all.slice(0, -1).map((pair) => ({ whole: [pair] }));
    return { text, unspaced: true, patterns };
  }

  /** @param {Reference} reference */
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
    return phrase.length
      ? [{ text: quoted.trim(), phrase, runs, patterns: [{ phrase: phrase.join("") }] }]
      : [];
  }

  /** The line's tokens, each with its `index`. Brackets are tokens only where they could group something. */
  function tokensOf(line) {
    const spaced = line.replace(BEFORE_NUMBER, (words) => " ".repeat(words.length));
    const tokens = [...spaced.matchAll(TOKEN)].map(({ 0: text, index }) => ({ text, index }));
    return GROUPING.test(line) ? tokens.flatMap(withoutBrackets) : tokens;
  }

  function withoutBrackets({ text, index }) {
    const [opening] = /^-?\(/.exec(text) ?? [];
    if (opening && text !== opening) {
      const rest = { text: text.slice(opening.length), index: index + opening.length };
      return [{ text: opening, index }, ...withoutBrackets(rest)];
    }
    // The last bracket of run() closes no group.
    const isClosing =
      text.length > 1 && text.endsWith(")") && text.split(")").length > text.split("(").length;
    return isClosing
      ? [...withoutBrackets({ text: text.slice(0, -1), index }), { text: ")" }]
      : [{ text, index }];
  }

  /** Take one operand off the tokens: its `text`, its `clauses`, and its `filters` if it is a plain filter. */
  function takeOperand(tokens) {
    const { text, index } = tokens.shift();
    const negated = ({ text, clauses }, isDashed = false) => ({
      text: `-${text}`,
      clauses: clauses.length ? [{ text, not: clauses, isDashed }] : [],
    });
    if (text === "NOT" && tokens.length) return negated(takeOperand(tokens));
    if (text === "(" || text === "-(") {
      const groups = takeGroups(tokens, ")");
      const inner = { text: `(${groups.map(textOf).join(" ")})`, clauses: groups.flatMap(groupClauses) };
      return text === "(" ? inner : negated(inner);
    }
    const bare = text.replace(NEGATED, "");
    const clauses = clausesOf(bare).filter(({ filters }) => filters?.length !== 0);
    return bare === text
      ? { text, index, clauses, filters: filtersOf(text) }
      : negated({ text: bare, clauses }, clauses.every(({ subwords }) => subwords));
  }

  /** Take operands up to the token `end`, in groups of which one member must match. `OR` joins its two neighbours. */
  function takeGroups(tokens, end) {
    const groups = [];
    let joins = false;
    while (tokens.length && tokens[0].text !== end) {
      if (JOINING.includes(tokens[0].text)) {
        joins = tokens.shift().text === "OR" && groups.length > 0;
        continue;
      }
      const operand = takeOperand(tokens);
      if (!operand.clauses.length && !operand.filters) continue;
      if (joins) groups.at(-1).push(operand);
      else groups.push([operand]);
      joins = false;
    }
    tokens.shift();
    return groups;
  }

  const textOf = (group) => group.map(({ text }) => text).join(" OR ");

  function groupClauses(group) {
    const typed = group.filter(({ clauses }) => clauses.length);
    const any = typed.map(({ clauses }) => clauses);
    if (any.length < 2) return any.flat();
    return [{ text: textOf(typed), any, options: typed.map(({ text }) => text) }];
  }

  /** `text` is what remains without the filters, and `filters` is a list of [name, value]. */
  function parse(typed) {
    const line = typed.trim().replace(/\s+/g, " ");
    const tab = !references.LINK.test(line) && references.inTabTitle(line);
    if (tab) return { typed, text: line, filters: [], clauses: [referenceClause(tab)], noise: [], isLog: false };
    const [filters, clauses, kept] = [[], [], line.split("")];
    const { text, noise, frame } = logs.cleaned(line);
    const traceback = line.slice(frame[0], frame[1]);
    for (const group of takeGroups(tokensOf(text))) {
      const [first, second] = group;
      const isInFrame = first.index >= frame[0] && first.index < frame[1];
      if (isInFrame) clauses.push(...groupClauses(group).map((clause) => ({ ...clause, framing: traceback })));
      else if (second || !first.filters) clauses.push(...groupClauses(group));
      else {
        filters.push(...first.filters);
        kept.fill("", first.index, first.index + first.text.length + 1);
      }
    }
    // Framing alone, such as `KeyError:`, is all that there is to look for.
    const hasMessage = clauses.some((clause) => !clause.framing && !isCondition(clause));
    for (const clause of clauses) clause.isOptional = hasMessage && Boolean(clause.framing);
    const isLog = noise.length > 0 || clauses.some(({ isOptional }) => isOptional);
    return { typed, text: kept.join("").trim(), filters, clauses, noise, isLog };
  }

  /** Whether a clause only narrows the results, and so has no part in their order. */
  const isCondition = (clause) => Boolean(clause.filters || clause.type || clause.not);

  /** These clauses, and all those inside them. */
  const flattened = (clauses) =>
    clauses.flatMap((clause) => [clause, ...flattened(clause.not ?? clause.any?.flat() ?? [])]);

  return { parse, isCondition, flattened };
})();
