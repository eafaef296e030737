// From what a person types for a release to its tag.
// releases/refs.py does the same, and a test holds them together.
pullbook.refs ??= (() => {
  const { nearest, store } = pullbook;

  // `sort` is release, prerelease, branch or pin. A branch or a pin has only the first three.
  const REF = "name sort commit day line age final family version local numbers serial variant".split(" ");
  const MOST = 0.75;
  const COMMIT = /^[\da-f]{7,64}$/i;
  const LOCAL_COMMIT = /(?:-\d+-g|\+(?:\w+\.)*?(?:git|g|(?!d?20\d\d[01]\d[0-3]\d)))([\da-f]{7,40})\b/;

  // releases/tags.py has an example of each of these.
  const NUMBERS =
    /20\d\d-[01]\d-[0-3]\d|20\d\d[01]\d[0-3]\d|\d{1,9}(?:\.\d{1,9})+|\d{1,4}(?:_\d{1,4})+|(?<=^v)\d{1,4}/;
  const TAG = new RegExp(
    `^(|[a-z@][\\w@./-]{0,80}?(?<![\\d.]))(${NUMBERS.source})(?!\\d)([^+]*)(?:\\+(.+))?$`,
  );
  const PRE_WORDS =
    "alpha|beta|canary|cr|dev|ea|experimental|insiders?|milestone|next|nightly|preview|pre|rc|snapshot|unstable";
  const PRE = new RegExp(`(?:(?<![a-z])(${PRE_WORDS})(?![a-z])|^[._-]?([abcm])(?=\\.?\\d))[.-]?(\\d{0,9})`);
  const PRE_PREFIX = new RegExp(`(?<![a-z])(${PRE_WORDS})[-_/]v?$`);
  const STAGES = { alpha: "a", a: "a", beta: "b", b: "b", rc: "rc", cr: "rc", c: "rc" };
  const POST = /^[._-]?(?:post|patch|hotfix|rev|[pr])[.-]?(\d{1,9})$/;
  const NUMBERED = /^-(\d{1,9}(?:\.\d{1,9})*)$/;
  const VARIANT = /^[._-]?(?:final|release|ga|stable|([a-z][a-z_.-]{0,20}\d{0,3}))$/;
  const NO_RELEASE =
    /(?<![a-z])(?:archived?|backup|before|branch|broken|ci|ciflow|dirty|old|start|te?mp|test|wip)(?![a-z])|^(?:debian|ubuntu|upstream)\//;
  const FAMILY_ENDING = /(?:^|(?<=[-_@/.]))(?:v|r|rel|releases?|version)[-_/.]?$/;

  const dotted = (parts) => parts.map((part) => part.replace(/^0+(?=\d+$)/, "")).join(".");
  const after = (start, text) => (text.startsWith(start) ? text.slice(start.length) : null);

  /** A repository of the manifest, with its `refs` in the order that its table of releases counts them. */
  async function load(repository) {
    const ref = (row, place) => ({ ...Object.fromEntries(row.map((value, at) => [REF[at], value])), place });
    return { ...repository, refs: await store.file(repository.refs, (rows) => rows.map(ref)) };
  }

  /** The family and version that a text names, spelled as a ref's are, or null if it names none. */
  function parse(text, repo) {
    const bare = repo.split("/").at(-1).toLowerCase();
    const afterName = /^[-_@/]v?(\d.*)/.exec(after(bare, text.toLowerCase()) ?? "");
    const short = afterName ? `v${afterName[1]}` : text.toLowerCase();
    const [, prefix, digits, rest, build = ""] = TAG.exec(short) ?? [];
    if (!digits || NO_RELEASE.test(short.replace(/^@.*@/, ""))) return null;
    const named = prefix.replace(FAMILY_ENDING, "");
    const numbers = dotted(digits.split(/[-_.]/));
    const tag = {
      family: (after(bare, named) ?? named).replace(/^[-_@/.]+|[-_@/.]+$/g, ""),
      numbers,
      version: numbers.replace(/(?:\.0)+$/, ""),
      local: dotted(build.match(/[a-z\d]+/g) ?? []),
      serial: "",
      variant: "",
    };
    const [pre, post, serial, variant] = [PRE, POST, NUMBERED, VARIANT].map((pattern) => pattern.exec(rest));
    const [, word, letter, count = 0] = pre ?? PRE_PREFIX.exec(prefix) ?? [];
    if (word ?? letter)
      return { ...tag, version: tag.version + (STAGES[word ?? letter] ?? ".dev") + Number(count), local: "" };
    if (post) return { ...tag, version: `${tag.version}.post${Number(post[1])}` };
    if (serial) return { ...tag, serial: dotted(serial[1].split(".")) };
    if (/^[a-z]$/.test(rest)) return { ...tag, serial: String(parseInt(rest, 36) - 9) };
    if (variant) return { ...tag, variant: variant[1] ? rest.replace(/\d+$/, "") : "" };
    return rest ? null : tag;
  }

  const releases = ({ refs }) => refs.filter(({ sort }) => sort === "release");

  /** The highest final release in the family of the tag `beside`, or else in the main family. */
  function latest(repository, beside) {
    const all = releases(repository);
    const family = all.find(({ name }) => name === beside)?.family;
    return all.findLast((ref) => ref.final && ref.family === family) ?? all.findLast((ref) => ref.final);
  }

  /** Whether a family has most of the newer tags. */
  function isSole({ family }, tags) {
    const newer = tags.slice(tags.length >> 1);
    return newer.filter((tag) => tag.family === family).length > newer.length * MOST;
  }

  function tagsFor(text, repository, beside) {
    const tags = repository.refs.filter(({ day }) => day).sort((a, b) => a.age - b.age);
    const same = tags.find(({ name }) => name.toLowerCase() === text.toLowerCase());
    const typed = parse(text, repository.repo) ?? parse(`v${text}`, repository.repo);
    if (same || !typed) return same ? [same] : [];
    const agrees = (tag) => (part) => !typed[part] || typed[part] === tag[part];
    let found = tags.filter((tag) => ["version", "serial", "variant", "family"].every(agrees(tag)));
    const other = tags.find(({ name }) => name === beside);
    const usual = other ?? latest(repository);
    const preferences = [
      (tag) => tag.family === usual?.family && (other || isSole(usual, tags)),
      (tag) => tag.local === typed.local,
      (tag) => !tag.variant && !tag.serial,
      (tag) => tag.numbers === typed.numbers,
    ];
    for (const isBetter of preferences) if (found.some(isBetter)) found = found.filter(isBetter);
    if (found.some(({ commit }) => commit !== found[0].commit)) return found;
    const inMain = found.filter(({ family }) => family === releases(repository).at(-1)?.family);
    return (inMain.length ? inMain : found).slice(-1);
  }

  /** What a REF may mean: one ref, none, or several that are different commits. `beside` is the other end. */
  function meanings(text, repository, beside) {
    const { refs, pin } = repository;
    const name =
      text === "HEAD" ? refs.find(({ sort }) => sort === "branch")?.name : (text === "pin" && pin) || text;
    const exact = refs.find((ref) => ref.name === name) ?? (text === "latest" && latest(repository, beside));
    if (exact) return [exact];
    const tags = tagsFor(text, repository, beside);
    // A commit outranks a version that has one inside it, as 2.12.0+5671fd36 does.
    const id = (COMMIT.test(text) && text.toLowerCase()) || LOCAL_COMMIT.exec(text)?.[1];
    if (!id || (tags.length && !text.includes("+"))) return tags;
    return refs
      .filter(({ commit }) => commit && (commit.startsWith(id) || id.startsWith(commit)))
      .slice(0, 1);
  }

  /** What the two ends of a span may mean. One end settles the other's family of tags. */
  function ends(repository, from, to) {
    const old = from ? meanings(from, repository, to) : [];
    return { from: old, to: to ? meanings(to, repository, old.length === 1 ? old[0].name : undefined) : [] };
  }

  /**
   * The refs that are spelled most like a text, or failing that the releases on either side of its version.
   */
  function nearTo(text, repositories) {
    const all = repositories.flatMap(({ refs }) => refs.toReversed());
    const alike = nearest.among(all, text, ({ name, numbers }) => [name, numbers ?? name]);
    const neighbours = (repository) => {
      const typed = parse(text, repository.repo) ?? parse(`v${text}`, repository.repo);
      const family = releases(repository).filter((ref) => ref.family === latest(repository)?.family);
      const isBelow = ({ numbers }) => numbers.localeCompare(typed.numbers, "en", { numeric: true }) < 0;
      const below = typed ? family.findLastIndex(isBelow) : family.length - 1;
      return family.slice(Math.max(below, 0), below + 2);
    };
    return alike.length ? alike : repositories.slice(0, 3).flatMap(neighbours);
  }

  return { load, releases, latest, meanings, ends, nearTo };
})();
