// The table of filters, and the documents that each lets through.
pullbook.facets ??= (() => {
  const { lookup, order, paths, refs, releases, sets, store } = pullbook;
  const { fieldValue } = pullbook.words;
  const { LEVELS } = lookup;

  // Each filter's name, and its column. Filters of one column are judged together.
  const COLUMN_OF = {
    project: "project",
    repo: "repo",
    kind: "kind",
    state: "state",
    component: "component",
    label: "label",
    author: "author",
    release: "release",
    followed: "followed",
    pinned: "pinned",
    mine: "mine",
    since: "day",
    until: "day",
    from: "range",
    to: "range",
    path: "path",
    sort: "sort", // it lets everything through, but is typed and kept in the address as a filter is
  };
  // 2026, 2026-03, 2026-03-02
  const DATE = /^\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?$/;

  /**
   * One spelling for each value, so that `project=RDMA Tools` and `project=rdma-tools` are the same filter.
   */
  function canonical(manifest, name, value) {
    const wanted = fieldValue(value);
    if (name === "author") return wanted.replace(/^@/, "");
    if (name === "followed" || name === "mine") return ["yes", "true"].includes(wanted) ? "1" : wanted;
    if (name !== "project" || manifest.projects.some(({ slug }) => slug === wanted)) return wanted;
    return manifest.projects.find((project) => fieldValue(project.name) === wanted)?.slug ?? wanted;
  }

  /** The documents that have any of these values, each given as [name, value]. */
  async function anyOf(manifest, filters) {
    const found = { [LEVELS.exact]: sets.empty(manifest.size) };
    await Promise.all(
      filters.map(([name, value]) => lookup.field(found, name, canonical(manifest, name, value))),
    );
    return found[LEVELS.exact];
  }

  const isDate = (text) => DATE.test(text);

  /** Whether a day passes every `since` and `until`. `until=2026-03` runs to the end of March. */
  function isWithin(day, bounds) {
    const passes = ([name, bound]) => (name === "since" ? day >= bound : day.slice(0, bound.length) <= bound);
    return bounds.every((filter) => isDate(filter[1]) && passes(filter));
  }

  const addressOf = ({ host, repo }) => `${host}/${repo}`;
  const entriesOf = (manifest, repository) => anyOf(manifest, [["repo", addressOf(repository)]]);

  function isNamed({ host, repo }, name) {
    return [`${host}/${repo}`, repo, repo.split("/").at(-1)].map(fieldValue).includes(fieldValue(name));
  }

  /** The repositories that the `repo` and `project` filters leave. */
  function narrowed(manifest, repositories, filters) {
    const passes = (name, test) => {
      const values = filters
        .filter(([other]) => other === name)
        .map((filter) => canonical(manifest, ...filter));
      return !values.length || values.some(test);
    };
    return repositories.filter(
      (each) =>
        passes("repo", (name) => isNamed(each, name)) &&
        passes("project", (slug) => each.projects.includes(slug)),
    );
  }

  /** Those of them that have releases, with their refs. */
  const released = (manifest, filters) =>
    Promise.all(narrowed(manifest, manifest.repositories, filters).map(refs.load));

  /** `octo/app:v1.0` is a tag of one repository. No tag has a colon. */
  function scopeOf(value, repositories) {
    const [, scope, text] = /^(?:(.+):)?(.+)$/s.exec(value);
    return { among: scope ? repositories.filter((each) => isNamed(each, scope)) : repositories, text };
  }

  /** Where some repositories have the very tags that were typed, other spellings of them are not meant. */
  function exactFirst(found) {
    const exact = found.filter(({ isExact }) => isExact);
    return exact.length ? exact : found;
  }

  const isSpelled = (ref, text) => fieldValue(ref.name) === fieldValue(text);

  /** The release that a value means in each repository. */
  function releasesMeant(value, repositories) {
    const { among, text } = scopeOf(value, repositories);
    const meant = (repository) => {
      const [ref, rival] = refs.meanings(text, repository);
      return ref?.sort === "release" && !rival ? [{ repository, ref, isExact: isSpelled(ref, text) }] : [];
    };
    return exactFirst(among.flatMap(meant));
  }

  /**
   * The span that `from` and `to` mean in each repository. With no `to`, it ends at the first listed branch.
   */
  function spansMeant(from, to, repositories) {
    const [old, wanted] = [from, to].map((value) =>
      value ? scopeOf(value, repositories) : { among: repositories, text: null },
    );
    const meant = (repository) => {
      const ends = refs.ends(repository, old.text, wanted.text ?? "HEAD");
      if (ends.from.length !== (from ? 1 : 0) || ends.to.length !== 1 || ends.to[0].sort === "pin")
        return [];
      const isExact =
        (!from || isSpelled(ends.from[0], old.text)) && (!to || isSpelled(ends.to[0], wanted.text));
      return [{ repository, from: ends.from[0], to: ends.to[0], isExact }];
    };
    return exactFirst(old.among.filter((each) => wanted.among.includes(each)).flatMap(meant));
  }

  // A sieve has the documents that it `passes`, and the filters whose values are `unknown` to the site.
  // Each of these makes one from the filters of its `own` column.

  async function byValue(manifest, own) {
    const each = await Promise.all(own.map((filter) => anyOf(manifest, [filter])));
    return { passes: each.reduce(sets.either), unknown: own.filter((_, place) => !sets.count(each[place])) };
  }

  /** The numbers of the releases with notes that pass a test. */
  const releasesWhere = async (test) =>
    [...(await store.releaseNotes())].filter(([, release]) => test(release)).map(([number]) => number);

  async function byDay(manifest, own) {
    const [{ groups, codes }, noted] = await Promise.all([
      store.column("day"),
      releasesWhere(({ day }) => isWithin(day, own)),
    ]);
    const kept = groups.map(([day]) => day !== undefined && isWithin(day, own));
    const passes = sets.of(manifest.size, noted);
    for (let number = 0; number < codes.length; number++) if (kept[codes[number]]) sets.add(passes, number);
    return { passes, unknown: own.filter(([, value]) => !isDate(value)) };
  }

  async function byOwnCode(manifest, own) {
    const unknown = own.filter((filter) => !manifest.mine || canonical(manifest, ...filter) !== "1");
    const numbers = unknown.length < own.length ? await store.file(manifest.mine.ranked) : [];
    return { passes: sets.of(manifest.size, numbers), unknown };
  }

  function bySort({ size }, own) {
    const unknown = own.filter(([, value]) => !order.SORTS.includes(fieldValue(value)));
    return { passes: sets.below(size, size), unknown };
  }

  async function byRelease(manifest, own, filters) {
    const repositories = await released(manifest, filters);
    const isUnreleased = ([, value]) => fieldValue(value) === "unreleased";
    const meant = new Map(own.map((filter) => [filter, releasesMeant(filter[1], repositories)]));
    const firstIn = async ({ repository, ref }) =>
      sets.both(
        ...(await Promise.all([entriesOf(manifest, repository), anyOf(manifest, [["release", ref.name]])])),
      );
    const each = await Promise.all([
      anyOf(manifest, own.filter(isUnreleased)),
      ...[...meant.values()].flat().map(firstIn),
    ]);
    const unknown = own.filter((filter) => !isUnreleased(filter) && !meant.get(filter).length);
    return { passes: each.reduce(sets.either), unknown, repositories };
  }

  /** Whether a span gains a release, as in release_notes/gathered.py. A branch other than the first gains none. */
  function isGained(release, { repository, from, to, table }) {
    if (addressOf(repository).toLowerCase() !== release.repository) return false;
    const ref = repository.refs.find(({ name }) => name === release.tag);
    const family = to.family ?? from?.family ?? refs.latest(repository)?.family;
    // A patch of an older line that came out after the target may hold what the target lacks.
    const isBelow = ref.place <= to.place && (ref.day <= to.day || ref.line === to.line);
    const isReached = to.day ? isBelow : to === refs.meanings("HEAD", repository)[0];
    if (ref.family !== family || !isReached) return false;
    if (!from || from.family === family) return ref.place > (from?.place ?? -1);
    return releases.compare(table, from, ref).gain.numbers.length > 0;
  }

  async function byRange(manifest, own, filters) {
    const repositories = await released(manifest, filters);
    const { from, to } = Object.fromEntries(own);
    const withTable = async (span) => ({ ...span, table: await store.file(span.repository.file) });
    const spans = await Promise.all(spansMeant(from, to, repositories).map(withTable));
    const gains = spans.flatMap((span) => releases.compare(span.table, span.from, span.to).gain.numbers);
    const noted = await releasesWhere((release) => spans.some((span) => isGained(release, span)));
    const isUnknown = ([name, value]) =>
      !spansMeant(name === "from" && value, name === "to" && value, repositories).length;
    const unknown = spans.length || !repositories.length ? [] : own.filter(isUnknown);
    return { passes: sets.of(manifest.size, gains.concat(noted)), unknown, repositories, spans };
  }

  async function byPath(manifest, own, filters) {
    const directory = await paths.directory();
    const repositories = narrowed(manifest, directory.repositories, filters);
    const { found, idle } = await paths.changing(
      manifest,
      repositories,
      own.map(([, glob]) => glob),
    );
    const unjudged = sets.without(
      sets.below(manifest.size, manifest.entries),
      sets.ofRuns(manifest.size, directory.known),
    );
    return { passes: found, unknown: own.filter(([, glob]) => idle.includes(glob)), repositories, unjudged };
  }

  const SIEVES = { day: byDay, release: byRelease, range: byRange, path: byPath, mine: byOwnCode, sort: bySort };

  /** A sieve for each column in use. Values of one filter are alternatives. */
  function sieves(manifest, filters) {
    const sieve = async (column) => {
      const own = filters.filter(([name]) => COLUMN_OF[name] === column);
      return { column, ...(await (SIEVES[column] ?? byValue)(manifest, own, filters)) };
    };
    return Promise.all([...new Set(filters.map(([name]) => COLUMN_OF[name]))].map(sieve));
  }

  /** Whether the engine's answer leaves out entries, among those `within`, that may well belong in it. */
  function isUnsure(found, within) {
    const hides = ({ unjudged, among = found.apartFrom("path") }) =>
      sets.overlap(sets.both(unjudged, within ?? unjudged), among);
    return [...found.sieves, ...found.operands].filter(({ unjudged }) => unjudged).some(hides);
  }

  return {
    NAMES: Object.keys(COLUMN_OF),
    canonical,
    anyOf,
    isDate,
    isWithin,
    addressOf,
    entriesOf,
    narrowed,
    released,
    scopeOf,
    releasesMeant,
    spansMeant,
    sieves,
    isUnsure,
  };
})();
