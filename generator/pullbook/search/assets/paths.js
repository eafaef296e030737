// Which entries changed the paths that match some globs. search/paths.py writes what this reads.
pullbook.paths ??= (() => {
  const { nearest, sets, store } = pullbook;

  // An escaped character, a class such as [!a-c], or any one character
  const TOKEN = /\\.|\[[!^]?\]?[^\]]*\]|./gsu;
  const NOTHING = { pattern: /$^/, start: null };

  function source(token) {
    if (token === "*" || token === "?") return token === "*" ? "[^/]*" : "[^/]";
    if (token === "[" || token === "\\") throw new SyntaxError(`${token} is left open`);
    if (token[0] === "[")
      return `[${token
        .slice(1, -1)
        .replace(/^!/, "^")
        .replace(/[\\[\]]/g, "\\$&")}]`;
    return token.replace(/^\\/, "").replace(/[$()*+.?[\\\]^{|}]/, "\\$&");
  }

  /** Read a glob as .gitignore does. Every path that it matches begins with `start`. */
  function read(typed) {
    const glob = typed.replace(/^\.\//, "").trimEnd();
    const text = glob.replace(/^!/, "");
    if (!text || text === "/" || text.includes("//") || glob.startsWith("#")) return NOTHING;
    const isAnchored = /\/./.test(text);
    const parts = [...(isAnchored ? [] : ["**"]), ...text.split("/").filter(Boolean)];
    const isFolder = text.endsWith("/");
    const sourceOf = (part, place) => {
      const isLast = place === parts.length - 1;
      if (part === "**") return isLast ? (isFolder ? ".+?(/)" : ".") : "(?:.+/)?";
      return part.match(TOKEN).map(source).join("") + (isLast ? (isFolder ? "(/)" : "(?:(/)|$)") : "/");
    };
    try {
      const [start] = isAnchored ? /^[^*?[\\]*/.exec(parts.join("/")) : [""];
      return {
        pattern: new RegExp(`^${parts.map(sourceOf).join("")}`, "su"),
        start,
        excludes: text !== glob,
      };
    } catch {
      return NOTHING; // git passes over a malformed glob too
    }
  }

  /**
   * A test of whether a path matches. The last glob that matches decides, but one for the file beats one for
   * its folder.
   */
  function matcher(globs) {
    const rules = globs.map(read);
    return (path) => {
      let [matches, byOwnName] = [false, false];
      for (const { pattern, excludes } of rules) {
        const found = pattern.exec(path);
        if (!found || (found[1] && byOwnName)) continue;
        [matches, byOwnName] = [!excludes, !found[1]];
      }
      return matches;
    };
  }

  /** Every repository with the shards of its paths, and the runs of entries whose paths are `known`. */
  const directory = async () => store.file((await store.manifest()).paths.file);

  /** The shards that can have a path with one of these starts, with their paths. */
  function shardsUnder(repositories, wholeStarts) {
    // Only ASCII is sure to sort here as it does in Python.
    const starts = wholeStarts.map((start) => start.replace(/[^ -~].*/s, ""));
    const isWanted = ([first], place, shards) =>
      starts.some(
        (start) => first.startsWith(start) || (first < start && !(shards[place + 1]?.[0] <= start)),
      );
    const wanted = repositories.flatMap(({ shards }) => shards.filter(isWanted));
    return Promise.all(
      wanted.map(async ([, names, entries]) => ({ paths: await store.file(names), entries })),
    );
  }

  function summed(gaps) {
    let number = 0;
    return gaps.map((gap) => (number += gap));
  }

  /** The entries that changed one file of a repository, oldest first. */
  async function changersOf(repository, path) {
    const isIt = ({ host, repo }) =>
      host === repository.host && repo.toLowerCase() === repository.repo.toLowerCase();
    const shards = await shardsUnder((await directory()).repositories.filter(isIt), [path]);
    const shard = shards.find(({ paths }) => paths.includes(path));
    return shard ? summed((await store.file(shard.entries))[shard.paths.indexOf(path)]) : [];
  }

  /** The entries that changed a matching path, and the globs that match no path at all. */
  async function changing(manifest, repositories, globs) {
    const wanted = globs.map((glob) => ({ glob, ...read(glob) })).filter(({ excludes }) => !excludes);
    const shards = await shardsUnder(
      repositories,
      wanted.map(({ start }) => start).filter((start) => start !== null),
    );
    const [found, matches] = [sets.empty(manifest.size), matcher(globs)];
    async function add({ paths, entries }) {
      const places = [...paths.keys()].filter((place) => matches(paths[place]));
      const gaps = places.length ? await store.file(entries) : [];
      for (const place of places) for (const number of summed(gaps[place])) sets.add(found, number);
    }
    await Promise.all(shards.map(add));
    const isIdle = ({ pattern }) => !shards.some(({ paths }) => paths.some((path) => pattern.test(path)));
    return { found, idle: wanted.filter(isIdle).map(({ glob }) => glob) };
  }

  /** The folders and files that are named most like a glob. Those beside it are tried first, to load less. */
  async function nearTo(glob, repositories) {
    const typed = glob.replace(/^\.?\/|[/*]+$/g, "");
    const depth = typed.split("/").length;
    const andFolders = (path) => path.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"));
    const spellings = (path) => {
      const ending = path.split("/").slice(-depth).join("/");
      return [ending, ending.replace(/(?<=[^/])\.\w+$/, "")];
    };
    for (const start of new Set([typed.replace(/[^/]*$/, ""), ""])) {
      const shards = await shardsUnder(repositories, [start]);
      const all = new Set(shards.flatMap(({ paths }) => paths.flatMap(andFolders)));
      const found = nearest.among(
        [...all].sort((a, b) => a.length - b.length),
        typed,
        spellings,
      );
      if (found.length) return found.map((path) => path.replace(/[*?[\\]|^[!#]/g, "\\$&"));
    }
    return [];
  }

  return { matcher, directory, changersOf, changing, nearTo };
})();
