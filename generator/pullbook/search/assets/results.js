// How an entry looks in a list, and the words for its facts.
pullbook.results ??= (() => {
  const { element, page } = pullbook.site;
  const { marked, unseen, excerpt } = pullbook.highlight;

  // Both in display order.
  const KIND_HEADINGS = {
    breaking: "Breaking changes",
    security: "Security",
    deprecation: "Deprecations",
    feature: "Features and improvements",
    performance: "Performance",
    fix: "Fixes",
    revert: "Reverts",
    docs: "Documentation",
    maintenance: "Maintenance",
  };
  const STATES = ["merged", "open", "draft", "closed", "reverted", "unknown"];
  const ELSEWHERE = "The match is further on in its text, or among its details.";
  const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

  const capitalised = (word) => word.charAt(0).toUpperCase() + word.slice(1);
  // toLocaleString would spend 25 ms loading locales before the first result.
  const digits = (count) => String(count).replace(/\B(?=(?:\d{3})+$)/g, ",");
  const counted = (count, one, many = `${one}s`) => `${digits(count)} ${count === 1 ? one : many}`;
  const dayName = (day) => `${Number(day.slice(8))} ${MONTHS[day.slice(5, 7) - 1]} ${day.slice(0, 4)}`;
  const when = (row) => (row.dayLabel ? `${row.dayLabel} ` : "") + dayName(row.day);
  const releaseName = (tag) => (tag === "unreleased" ? "Unreleased" : tag);
  const reference = (row) => (row.number ? `#${row.number}` : (row.commit?.slice(0, 7) ?? ""));

  const stateName = (state) => (state === "unknown" ? "State unknown" : capitalised(state));
  const kindName = ({ kind, probable, guessed }) =>
    probable ? "Probably breaking" : capitalised(kind) + (guessed ? " (guess)" : "");
  const titleText = (row) => row.title ?? `${row.number ? "Pull request" : "Commit"} ${reference(row)}`;

  /** Text as the fragments of a sentence, in which what stood between backticks is code. */
  const codeSpans = (text) => text.split(/`([^`]+)`/).map((each, place) => (place % 2 ? [each] : each));

  const code = (content) => element("code", {}, content);
  const paragraph = (...content) => element("p", {}, content);

  const kindLabel = (kind, words = capitalised(kind)) =>
    element("span", { class: `pb-kind pb-kind--${kind}` }, words);

  function prose(text, clauses) {
    const mark = (words) => marked(words, clauses);
    return codeSpans(text).map((each) => (Array.isArray(each) ? code(mark(each[0])) : mark(each)));
  }

  const title = (row, clauses) => prose(titleText(row), clauses);

  /** Where it comes from. A fork's number is never shown as if it were the project's own. */
  function origin(row) {
    return row.fork ? `${row.home} fork ${row.fork}${reference(row)}` : `${row.home} ${reference(row)}`;
  }

  /** The line of facts under a title. `omit` names those that the list around it already gives. */
  function facts(row, clauses, omit = []) {
    if (!row.state)
      return element("span", { class: "pb-meta pb-result__facts" }, row.release ? "Release notes" : "Manual");
    const all = {
      state: element("span", { class: `pb-badge pb-badge--${row.state}` }, stateName(row.state)),
      kind: kindLabel(row.kind, kindName(row)),
      origin: element("span", {}, marked(omit.includes("project") ? reference(row) : origin(row), clauses)),
      author: row.author && element("span", {}, marked(row.author, clauses)),
      release: row.release && element("span", { class: "pb-chip" }, releaseName(row.release)),
      remark: row.remark && element("span", {}, row.remark),
    };
    const shown = Object.entries(all).filter(([name, node]) => node && !omit.includes(name));
    // The spaces keep the facts apart for a screen reader, and when copied.
    return element(
      "span",
      { class: "pb-meta pb-result__facts" },
      shown.map(([, node]) => [node, " "]),
    );
  }

  /** The summary; unless that would leave a match unexplained, which the description can then show. */
  function excerptLine(row, clauses) {
    const details = row.state ? [origin(row), row.author, row.release] : [];
    const left = unseen(clauses, titleText(row), row.summary, ...details);
    const text = left.length ? excerpt(row, left) : row.summary;
    if (!text && left.length)
      return element("span", { class: "pb-result__excerpt" }, element("i", {}, ELSEWHERE));
    return text && element("span", { class: "pb-result__excerpt" }, prose(text, clauses));
  }

  /** Why an entry that is offered in place of results is not one of them. */
  const caveatLine = ({ caveat }) => caveat && element("span", { class: "pb-result__caveat" }, caveat);

  const link = (row, attributes, ...children) =>
    element("a", { href: page(row.url), "data-pullbook-result": !row.caveat, ...attributes }, children);

  /** One item of a `.pb-results` list. */
  function item(row, clauses, omit) {
    return element(
      "li",
      { class: "pb-result" },
      link(row, { class: "pb-result__title" }, title(row, clauses)),
      excerptLine(row, clauses),
      facts(row, clauses, omit),
      caveatLine(row),
      row.day && element("time", { class: "pb-result__day", datetime: row.day }, when(row)),
    );
  }

  /** The same under the header's box, where all of it is the link. */
  function option(row, clauses) {
    return link(
      row,
      { class: "pb-find__option" },
      element("span", { class: "pb-result__title" }, title(row, clauses)),
      excerptLine(row, clauses),
      facts(row, clauses, ["kind"]),
      caveatLine(row),
    );
  }

  /** "3 entries, 2 releases and 1 manual page" */
  function total({ entries, releases, pages }) {
    const parts = [
      entries && counted(entries, "entry", "entries"),
      releases && counted(releases, "release"),
      pages && counted(pages, "manual page"),
    ].filter(Boolean);
    return [parts.slice(0, -1).join(", "), parts.at(-1)].filter(Boolean).join(" and ") || "No results";
  }

  return {
    KIND_HEADINGS,
    KINDS: Object.keys(KIND_HEADINGS),
    STATES,
    capitalised,
    digits,
    counted,
    dayName,
    releaseName,
    reference,
    titleText,
    codeSpans,
    code,
    paragraph,
    total,
    kindLabel,
    item,
    option,
  };
})();
