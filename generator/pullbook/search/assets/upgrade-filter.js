// What the upgrade view's words and paths leave of an upgrade.
pullbook.upgradeFilter ??= (() => {
  const { element, upgradePage } = pullbook.site;
  const { engine, facets, filterNotices, notices, paths, query, sets, store } = pullbook;

  const isPath = (filter) => filter[0] === "path";
  const squashed = (text) => pullbook.words.fieldValue(text).replace(/[^\p{L}\p{N}]/gu, "");

  /** A test of whether a sentence satisfies some clauses, however the parts of a name are joined in it. */
  function mentioning(clauses) {
    function satisfies(letters, clause) {
      const all = (some) => some.every((each) => satisfies(letters, each));
      if (clause.any) return clause.any.some(all);
      // A filter says nothing of a change to the interface, and so neither does its opposite.
      if (clause.not) return clause.not.some(query.isCondition) || !all(clause.not);
      return query.isCondition(clause) || letters.includes(squashed(clause.number ?? clause.text));
    }
    return (sentence) => clauses.every((clause) => satisfies(squashed(sentence), clause));
  }

  /**
   * The filter that an address asks for, or null.
   * `whole` is the upgrade without it, and `again` shows the view anew.
   *   passes, ofChanges   its tests of an entry's number, and of a change to the interface
   *   said, isUnsure      what the entries that pass do, in words, and whether others may too
   *   nodes, caveats      what else to say of it, and the part of that which a copy needs
   */
  async function of(parameters, repository, whole, again) {
    const [typed, globs] = [parameters.get("q")?.trim() ?? "", parameters.getAll("path").filter(Boolean)];
    if (!typed && !globs.length) return null;
    const parsed = query.parse(typed);
    const own = ["repo", facets.addressOf(repository)];
    // Values of one filter are alternatives, so a typed repository must stand alone.
    const repos = parsed.filters.filter(([name]) => name === "repo");
    parsed.filters.push(...(repos.length ? [] : [own]), ...globs.map((glob) => ["path", glob]));
    const [manifest, found] = await Promise.all([store.manifest(), engine.search(parsed)]);
    const matches = found.apartFrom();
    const within = sets.of(manifest.size, [...whole.gain.numbers, ...whole.loss.numbers]);

    function addressOf(text, filters) {
      const inBox = filters.filter((filter) => filter !== own && !isPath(filter));
      const q = [text, ...inBox.map(filterNotices.spelled)].join(" ").trim();
      const kept = [...parameters].filter(([name]) => name !== "q" && name !== "path");
      return upgradePage([...kept, ...(q ? [["q", q]] : []), ...filters.filter(isPath)]);
    }

    const [ofFilters, ofWords] = await Promise.all([
      filterNotices.nodes(parsed, found, addressOf, within),
      notices.about(parsed, found, 0, again),
    ]);
    const isElsewhere =
      repos.length > 0 &&
      !(await facets.released(manifest, repos)).some(({ file }) => file === repository.file);
    const allGlobs = parsed.filters.filter(isPath).map(([, glob]) => glob);
    return {
      passes: (number) => sets.has(matches, number),
      ofChanges: {
        isInPath: allGlobs.length ? paths.matcher(allGlobs) : undefined,
        isMentioned: isElsewhere ? () => false : mentioning(parsed.clauses),
      },
      clauses: found.clauses,
      said: [typed && `match “${typed}”`, globs.length && `touch ${globs.join(" or ")}`]
        .filter(Boolean)
        .join(" and "),
      isUnsure: facets.isUnsure(found, within) || found.isDoubtful,
      nodes: [
        ofFilters,
        element("div", { class: "pb-notices" }, notices.onPage({ ...ofWords, close: { rows: [] } })),
      ],
      caveats: [...ofFilters, ...ofWords.sentences].map((node) => node.textContent),
    };
  }

  return { of };
})();
