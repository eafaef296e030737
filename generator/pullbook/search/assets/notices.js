// What a search says besides its results: how it read the query, why it found nothing, and what comes close.
pullbook.notices ??= (() => {
  const { element } = pullbook.site;
  const { nearest, phrases, query } = pullbook;
  const { code, counted, digits, item, paragraph } = pullbook.results;

  const MOST_NAMED = 6;
  const LONGEST = 30; // of a log's noise, in characters

  const quoted = (text) => `“${text}”`;
  const entries = (count) => counted(count, "entry", "entries");

  /** "“a”, “b” or “c”" */
  function listed(texts, last) {
    const names = texts.slice(0, MOST_NAMED).map(quoted);
    if (texts.length > MOST_NAMED) names.push(counted(texts.length - MOST_NAMED, "more word"));
    return nearest.series(names, last).flat().join("");
  }

  const textsOf = (clauses) => clauses.map(({ text }) => text);

  /** A sentence on how a clause was read, where that may not be what the reader expects. */
  function reading(clause, found) {
    const { text } = clause;
    const hint = clause.isDashed && [" To look for ", code(`-${text}`), ", put it in quotes."];
    if (clause.not && clause.excludes) return ["Entries that match ", code(text), " are left out.", hint];
    if (clause.not)
      return ["Nothing is left out for ", code(text), ", since no entry here was found to match it.", hint];
    if (clause.any) return [`An entry needs only one of ${listed(clause.options, "and")}.`];
    const apart = clause.wasSplit && !clause.isOptional && found.countIn(clause.onlyApart);
    if (!apart) return null;
    const have = apart === 1 ? "result has" : "results have";
    return [
      `${digits(apart)} ${have} ${quoted(text)} as separate words, ${quoted(clause.subwords.join(" "))}. Put it in quotes for the exact word.`,
    ];
  }

  /** @param {Clause} clause */
  function syntax({ qualifier, type, is, option }) {
    if (option)
      return [code(`-${option}`), " was searched as an option. To leave it out, write ", code(`NOT ${option}`), "."];
    if (qualifier) return [code(qualifier), " is not a filter here, so it was searched as words."];
    if (type === "issue") return ["This site lists pull requests and commits, and no issues."];
    return (
      is === "closed" && [
        "As on GitHub, ",
        code("is:closed"),
        " includes what was merged. ",
        code("state:closed"),
        " does not.",
      ]
    );
  }

  function checkMore(again) {
    function more() {
      phrases.allowMore();
      again();
    }
    return again && element("button", { class: "pb-link", onclick: more }, "Check more");
  }

  function* doubt({ text, unread, tooLong, hasPages }, again) {
    const have = (count) => `${hasPages ? counted(count, "page") : entries(count)} with the words of ${quoted(text)}`;
    const button = checkMore(again);
    if (unread)
      yield [`${have(unread)} ${unread === 1 ? "has" : "have"} not been checked for the phrase. `, button];
    if (tooLong)
      yield [
        `${have(tooLong)} ${tooLong === 1 ? "is" : "are"} too long to check in full, and may have the phrase.`,
      ];
  }

  function* readings(parsed, found, again) {
    const all = query.flattened(parsed.clauses);
    yield* found.clauses.map((clause) => reading(clause, found));
    yield* all.map(syntax);
    const around = [...parsed.noise, ...all.filter((each) => each.isOptional).map((each) => each.framing)];
    const shown = [...new Set(around.map((text) => (text.length > LONGEST ? `${text.slice(0, LONGEST)}…` : text)))];
    if (shown.length) yield [`This was read as a log, so a result need not have ${listed(shown, "or")}.`];
    if (found.skipped && found.size) {
      const sought = listed(textsOf(found.clauses.filter((each) => each.subwords && !each.isOptional)), "and");
      const rest = counted(found.skipped, "other word");
      yield [`These results have ${sought}. They have not been checked for ${rest}. `, checkMore(again)];
    }
    if (found.isLong && found.size)
      yield ["In a search this long, words are not run together or taken apart."];
    for (const each of found.doubts) yield* doubt(each, again);
    const labels = parsed.filters.filter(([name]) => name === "label");
    if (labels.length > 1) yield ["An entry needs only one of these labels."];
    if (labels.length || all.some(({ filters }) => filters?.[0][0] === "label")) {
      yield ["Labels are known only for pull requests that were saved or synced."];
    }
  }

  function* causes({ unknown, partial, isRuledOut }, found) {
    const [lost, words] = [true, false].map((wanted) =>
      unknown.filter(({ isReference }) => Boolean(isReference) === wanted),
    );
    if (lost.length)
      yield [
        `No entry has that reference, ${lost[0].text}. If it is a pull request, save it with `,
        code("pullbook add"),
        ".",
      ];
    const lacked = words.flatMap(({ options, text }) => options ?? text);
    if (lacked.length) yield [`No entry has ${listed(lacked, "or")}.`];
    if (isRuledOut) yield ["Some entries have these words, but the rest of the search rules them out."];
    if (unknown.length || !partial.length || found.size) return;
    const [only, second] = found.clauses.filter((clause) => !query.isCondition(clause));
    yield [
      only.phrase && !second
        ? `The phrase ${quoted(only.text)} was not found.`
        : "No entry has all of these words.",
    ];
  }

  /** Other searches to try, each as [words before its link, its label, what to search for]. */
  function* offers(parsed, found, { spelling, unknown, possible }) {
    if (spelling) yield ["Did you mean", spelling, spelling];
    const lost = unknown.find(({ within, number }) => within && number);
    if (lost && !possible.length)
      yield ["Look in every repository for", `#${lost.number}`, `#${lost.number}`];
    if (found.clauses.some(({ phrase }) => phrase) && (found.isDoubtful || !found.size)) {
      const unquoted = parsed.typed.replace(/(?<!\S)["“]([^"”]+)["”]/g, "$1").trim();
      yield ["To find the words in any order,", "search without quotes", unquoted];
    }
  }

  function shortfall({ lacks, apart }) {
    return [
      lacks.length > 0 && `Lacks ${listed(textsOf(lacks), "and")}.`,
      apart.length > 0 &&
        `Has the words of ${listed(textsOf(apart), "and")}, but was not seen to have the phrase.`,
    ]
      .filter(Boolean)
      .join(" ");
  }

  /** The entries to offer in place of results: a `heading`, and `rows` that each have a `caveat` and `clauses`. */
  function offered({ possible, partial }, found) {
    if (possible.length) {
      const caveat = "It has that number, but its repository is not known, so it may be another.";
      return {
        heading: "Possibly the one you mean",
        rows: possible.map((row) => ({ ...row, caveat, clauses: [] })),
      };
    }
    const compared = found.clauses.filter(({ subwords }) => subwords).length;
    const basis = found.skipped ? `, by ${compared} of the ${digits(compared + found.skipped)} words` : "";
    const rows = partial.map((each) => ({ ...each.row, caveat: shortfall(each), clauses: each.clauses }));
    return { heading: `${found.size ? "Other close" : "Closest"} matches${basis}`, rows };
  }

  /**
   * All that there is to say of a search: its `sentences`, the searches to `try`, and up to `count` entries
   * that come `close`. `again`, if given, repeats the search.
   */
  async function about(parsed, found, count, again) {
    const miss = await found.explain(count);
    const lines = [...causes(miss, found), ...readings(parsed, found, again)].filter(Boolean);
    const nodes = lines.map((line) => paragraph(line));
    return {
      sentences: [...new Map(nodes.map((node) => [node.textContent, node])).values()],
      tries: [...offers(parsed, found, miss)].map(([lead, label, text]) => ({ lead, label, text })),
      close: offered(miss, found),
    };
  }

  /** The words of a search to try, with `shown` for its label. */
  const tryWords = ({ lead }, shown) => [`${lead} `, shown, lead.startsWith("Did") ? "?" : "."];

  /** The sentences and searches as a page shows them. Another search keeps the filters that are in the address. */
  function onPage({ sentences, tries }) {
    const offer = (other) => {
      const address = new URL(location.href);
      address.searchParams.set("q", other.text);
      return paragraph(tryWords(other, element("a", { href: address }, other.label)));
    };
    return [sentences, tries.map(offer)];
  }

  /** The entries that come close, which stand after any results. */
  function closeList({ heading, rows }) {
    const items = rows.map((row) => item(row, row.clauses));
    return items.length > 0 && [element("h2", {}, heading), element("ol", { class: "pb-results pb-close" }, items)];
  }

  return { about, tryWords, onPage, closeList };
})();
