// The ways that people write down which change they mean. github/references.py reads the same for `show`.
pullbook.references ??= (() => {
  const { facets, paths, sets } = pullbook;
  const { fieldValue } = pullbook.words;

  // Add a cache by ada · Pull Request #7 · octo/app · GitHub
  const TAB_TITLE = /(?:^| [·|-] )(?:Pull Request|Issue) #(\d+) [·|-] ([\w.-]+\/[\w.-]+)(?=\s|["'”]?$)/i;
  // [Add a [new] cache](https://github.com/octo/app/pull/7)
  const LINK = /\[(?:[^[\]]|\[[^[\]]*\]){0,300}\]\(([^\s()]+)(?: "[^"]*")?\)/;
  // https://github.com/octo/app/pull/7/files, octo/app/issues/7, /pull/7, github.com/octo/app/commit/1a2b3c4
  const ADDRESS =
    /^\W*(?:https?:\/\/)?(?:www\.)?((?:[^/]+\/){0,3}?)(?:(?:pull|issues)\/(\d+)(?!\w)|commit\/([\da-f]{7,40}))/i;
  // #7, app#7, (octo/app#7)
  const NUMBERED = /^\W*([\w./:-]*)#(\d+)\W*$/;
  const NO_NAME = /^(?:pr|pull|issue)?$/i;
  const SHORTEST_NAME = 3;

  const placed = (within, number, commit) => ({
    within: NO_NAME.test(within) ? null : within,
    number,
    commit,
  });

  /** The reference in a browser tab's title, if the text is one. */
  function inTabTitle(text) {
    const [, number, within] = TAB_TITLE.exec(text) ?? [];
    return number ? placed(within, number) : null;
  }

  /** The reference that a Markdown link, or a stretch of text with no spaces, is. */
  function read(token) {
    const text = LINK.exec(token)?.[1] ?? token;
    const address = ADDRESS.exec(text);
    if (address) return placed(address[1].slice(0, -1), address[2], address[3]);
    const [, within, number] = NUMBERED.exec(text) ?? [];
    return number ? placed(within, number) : null;
  }

  const letters = (name) => fieldValue(name).replace(/[^\p{L}\p{N}/]/gu, "");

  /** The entries of the repository or project of that name; failing that, of those whose names contain it. */
  async function entriesIn(manifest, name) {
    const named = await facets.anyOf(manifest, [
      ["repo", name],
      ["project", name],
    ]);
    // With its owner, a name is exact: octo/app is not octo/app-tools.
    if (sets.count(named) || name.includes("/") || letters(name).length < SHORTEST_NAME) return named;
    const fits = (full) => letters(full).includes(letters(name));
    const repos = (await paths.directory()).repositories.filter(({ repo }) => fits(repo));
    const projects = manifest.projects.filter((project) => fits(project.name));
    return facets.anyOf(manifest, [
      ...repos.map(({ repo }) => ["repo", repo]),
      ...projects.map(({ slug }) => ["project", slug]),
    ]);
  }

  return { LINK, inTabTitle, read, entriesIn };
})();
