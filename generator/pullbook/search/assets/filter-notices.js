// What a reader must be told of their filters: a value that the site lacks, and what could not be judged.
pullbook.filterNotices ??= (() => {
  const { element, upgradePage } = pullbook.site;
  const { facets, nearest, order, paths, refs, releases, sets, store } = pullbook;
  const { code, counted } = pullbook.results;

  const FEW = 10; // a filter with no more values than this names them all, if none is near
  const NAMED = 3;
  const MEANINGS = { followed: "is followed", pinned: "is known to be in your version or not" };

  /** A filter as it is typed. */
  const spelled = ([name, value]) => (/\s/.test(value) ? `${name}:"${value}"` : `${name}:${value}`);

  /** Every value that a filter can take, each with the spellings that lead to it. */
  async function valuesOf(name) {
    const manifest = await store.manifest();
    if (name === "project")
      return manifest.projects.map((project) => [project.name, project.slug, project.name.split("/").at(-1)]);
    if (name === "repo") {
      const { repositories } = await paths.directory();
      return repositories.filter(({ repo }) => repo).map(({ repo }) => [repo, repo.split("/").at(-1)]);
    }
    const { groups } = manifest.columns[name] ? await store.column(name) : { groups: [] };
    return [...new Set(groups.flat().reverse())].map((value) => [value]);
  }

  async function unknownValue([name, typed], _, addressWith) {
    const all = await valuesOf(name);
    if (!all.length) return `No entry ${MEANINGS[name] ?? `has a known ${name}`}.`;
    const near = nearest.among(all, typed, (spellings) => spellings);
    const said = `No entry has the ${name === "repo" ? "repository" : name} “${typed}”.`;
    if (near.length || all.length > FEW)
      return [
        said,
        nearest.question(
          near.map(([value]) => value),
          addressWith,
        ),
      ];
    const links = all.map(([value]) => element("a", { href: addressWith(value) }, value));
    return [said, " It can be ", nearest.series(links, "or"), "."];
  }

  function unknownRelease([, typed], { repositories }, addressWith) {
    const { among, text } = facets.scopeOf(typed, repositories);
    const rivals = among
      .flatMap((each) => refs.meanings(text, each))
      .filter(({ sort }) => sort === "release");
    const whose = among.length === 1 ? `${among[0].repo} has no` : "No history here has a";
    const said = rivals.length > 1 ? `“${text}” names several releases.` : `${whose} release “${text}”.`;
    const tagged = among.map((repository) => ({ ...repository, refs: refs.releases(repository) }));
    const near = rivals.length > 1 ? rivals : refs.nearTo(text, tagged);
    const scope = typed.slice(0, -text.length);
    return [
      said,
      nearest.question([...new Set(near.map(({ name }) => name))], (tag) => addressWith(scope + tag)),
    ];
  }

  async function unknownPath([, typed], { repositories }, addressWith) {
    if (!repositories.some(({ shards }) => shards.length)) return null;
    const near = await paths.nearTo(typed, repositories);
    return [`No file that was read matches “${typed}”.`, nearest.question(near, addressWith)];
  }

  function unknownDay([, typed], _, addressWith) {
    // 2026-3-2, 2026/03 and 20260302. Where the year comes last, the day and the month may be either way round.
    const [, ...parts] = /^(\d{4})(?:\D?(\d\d?)(?:\D?(\d\d?))?)?(?:\D|$)/.exec(typed) ?? [];
    const near = parts.flatMap((part) => part?.padStart(2, "0") ?? []).join("-");
    const said = `“${typed}” is not a date. Dates are written 2026-03-02, 2026-03 or 2026.`;
    return [said, nearest.question([near].filter(facets.isDate), addressWith)];
  }

  function unknownSort([, typed], _, addressWith) {
    const links = order.SORTS.map((value) => element("a", { href: addressWith(value) }, value));
    return [`Results cannot be sorted by “${typed}”. The order can be `, nearest.series(links, "or"), "."];
  }

  async function unknownMine(filter, _, addressWith) {
    if ((await store.manifest()).mine)
      return [`${spelled(filter)} means nothing here.`, nearest.question(["mine:1"], () => addressWith("1"))];
    const setting = code("stack.publish_code");
    return ["This site does not say which entries change code that you use. That needs ", setting, " in mkdocs.yml."];
  }

  const UNKNOWN = {
    release: unknownRelease,
    range: unknownRelease,
    path: unknownPath,
    day: unknownDay,
    sort: unknownSort,
    mine: unknownMine,
  };

  /** An entry that was not traced may change the user's code as well. `among` pass all the other filters. */
  async function untraced(among) {
    const manifest = await store.manifest();
    if (!manifest.mine) return null;
    const { traced } = manifest.mine;
    const judged = await facets.anyOf(manifest, traced.map((each) => ["repo", facets.addressOf(each)]));
    const names = nearest.series(traced.map(({ repo }) => repo), "and");
    return sets.count(sets.without(among, judged)) > 0 && ["Your code was traced only into ", names, "."];
  }

  /** `among` are the entries that pass everything but the paths. */
  async function unreadFiles({ unjudged, repositories, among: isOperand }, among) {
    const manifest = await store.manifest();
    const left = sets.both(unjudged, among);
    const count = sets.count(left);
    if (!count) return null;
    const named = repositories.filter(({ repo }) => repo);
    const own = await Promise.all(named.map((repository) => facets.entriesOf(manifest, repository)));
    const counts = own.map((set) => sets.count(sets.both(set, left)));
    const names = named
      .map(({ repo }, place) => [repo, counts[place]])
      .filter(([, each]) => each)
      .sort(([, a], [, b]) => b - a)
      .map(([repo]) => repo);
    const isAll = names.length <= NAMED && counts.reduce((sum, each) => sum + each, 0) === count;
    const whose = names.length > 0 && [
      " of ",
      nearest.series(isAll ? names : [...names.slice(0, NAMED), "others"], "and"),
    ];
    const [they, are] = count === 1 ? ["It", "is"] : ["They", "are"];
    const outcome = isOperand ? "taken not to touch this path" : `left out. ${they} may touch this path`;
    return [
      `The files of ${counted(count, "entry", "entries")}`,
      whose,
      ` were not read, so ${they.toLowerCase()} ${are} ${outcome}.`,
    ];
  }

  /** What a range is, and what it leaves out: a regression may come from a change that was lost. */
  function span({ repository, from, to, table }, among) {
    const { loss, caveat, unread } = releases.compare(table, from, to, (number) => sets.has(among, number));
    const repo = facets.addressOf(repository);
    const lost = releases.amount(loss);
    const href = from && upgradePage({ repo, from: from.name, to: to.name });
    return [
      `This is what ${repository.repo} has in ${to.name}${from ? ` and lacks in ${from.name}` : ""}. `,
      lost && `The upgrade also loses ${lost} that this search would find. `,
      [caveat, unread].filter(Boolean).map((sentence) => `${sentence} `),
      href && element("a", { href }, "See all that the upgrade breaks, gains and loses."),
    ];
  }

  function ranges({ spans, unknown, repositories }, among) {
    if (!repositories.length) return ["No releases are known here. They need a history in mkdocs.yml."];
    if (!spans.length && !unknown.length) return ["Those are releases of different repositories."];
    return spans.map((each) => span(each, among));
  }

  /**
   * A paragraph for each thing to say of the engine's answer to a query.
   * `addressOf(text, filters)` is the same view's address for another query, and `within` is all that it can
   * show.
   */
  async function nodes({ text, filters }, found, addressOf, within) {
    function addressWith(filter, value) {
      const [name] = filter;
      if (filters.includes(filter))
        return addressOf(
          text,
          filters.map((each) => (each === filter ? [name, value] : each)),
        );
      return addressOf(
        text.replaceAll(spelled(filter), () => spelled([name, value])),
        filters,
      );
    }
    // `is:merged` stands for states that the reader did not type.
    const wasTyped = (filter) => filters.includes(filter) || text.includes(spelled(filter));
    function of(sieve) {
      const left = sieve.among ?? found.apartFrom(sieve.column);
      const among = within ? sets.both(left, within) : left;
      const unknown = (filter) =>
        (UNKNOWN[sieve.column] ?? unknownValue)(filter, sieve, (value) => addressWith(filter, value));
      return Promise.all([
        ...sieve.unknown.filter(wasTyped).map(unknown),
        ...(sieve.spans && !sieve.among ? ranges(sieve, among) : []),
        sieve.column === "mine" && untraced(among),
        sieve.unjudged && unreadFiles(sieve, among),
      ]);
    }
    const said = (await Promise.all([...found.sieves, ...found.operands].map(of))).flat().filter(Boolean);
    const paragraphs = said.map((content) => element("p", { class: "pb-notice" }, content));
    return [...new Map(paragraphs.map((node) => [node.textContent, node])).values()];
  }

  return { UNSURE: "No entry is known to match", spelled, nodes };
})();
