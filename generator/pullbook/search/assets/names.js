// What became of a name that some release lacks or changes. search/names.py writes the shards.
pullbook.names ??= (() => {
  const { element } = pullbook.site;
  const { errors, facets, fragments, store } = pullbook;
  const { counted } = pullbook.results;

  const MOST_SOUGHT = 5; // of one text, since each may cost a shard
  const CONSTRUCTORS = ["__init__", "__new__"];
  const PARAMETER_SORTS = ["parameter", "keyword", "missing"];
  const PLACES = ["project", "repo"];
  const PRIVATE = /^_(?!_\w+__$)\w/; // _types, but not __call__
  const FIND = ["pullbook find"];
  const PRIVATE_TOO = ["A private module may have this name too. Only ", FIND, " looks there."];

  const hash = (key) => [...key].reduce((total, letter) => (total * 31 + letter.codePointAt(0)) % 2 ** 32, 0);
  const ownersIn = (dotted) => (dotted ?? "").split(".").filter((word) => word && !CONSTRUCTORS.includes(word));

  function unpack(shard) {
    const line = (places) => places.map((place) => shard.fragments[place]);
    return shard.names.map(([texts, isPublic, isModule, earlier, ...changes]) => {
      const [repo, owner, word, [qualified], presence] = line(texts);
      const facts = { repo, word, qualified, presence, isPublic, isModule, earlier };
      return { ...facts, owners: ownersIn(owner), isParameter: qualified.endsWith(")"), changes: changes.map(line) };
    });
  }

  /** How well a name fits: not at all below zero, and better for each owner that it shares with the text. */
  function fit(name, owners, sort) {
    let shared = 0;
    while (shared < owners.length && owners.at(-1 - shared) === name.owners.at(-1 - shared)) shared++;
    const isOurs = owners[0] === name.owners[0];
    if (sort === "module" && !(name.isModule && isOurs)) return -1;
    // A dataclass's field is a name of its own, and a parameter of its class.
    const wantsParameter = PARAMETER_SORTS.includes(sort);
    if (wantsParameter && (owners.length ? !shared : !name.isParameter)) return -1;
    if (!wantsParameter && sort !== "unknown" && name.isParameter && !shared) return -1;
    // The only strings that the site knows are variables.
    if (sort === "string" && (name.owners.length || !/^[A-Z]/.test(name.word))) return -1;
    // The class that lacks an abstract method is usually the user's own.
    if (owners.length && !shared && !isOurs && sort !== "abstract") return -1;
    // A plain word is more often a search for entries than for a parameter or an inner name.
    const isPlain = sort === "unknown" && !owners.length && /^[a-z]+$/.test(name.word);
    if (isPlain && (name.isParameter || !name.isPublic)) return -1;
    return shared === owners.length && shared === name.owners.length ? shared + 1 : shared;
  }

  /** Whether a name is the one that was written, and does not merely end as that does. */
  function isWritten(name, owners) {
    const ours = name.owners.slice(-owners.length);
    return !owners.length || String(ours) === String(owners);
  }

  /** The `fits` for one thing that was asked about, and a `caveat` if they may not be that thing. */
  async function bestFits([word, owner, sort], { folder, shards }, repos) {
    const owners = ownersIn(owner);
    const spellings = sort === "flag" ? [word, word.replaceAll("_", "-")] : [word];
    const keys = [...spellings, ...owners.slice(-1).map((last) => `${last}.${word}`)];
    const loaded = await Promise.all(keys.map((key) => store.file(`${folder}/${hash(key) % shards}.js`, unpack)));
    const named = loaded.flat().filter((name) => spellings.includes(name.word) && repos.includes(name.repo));
    const best = Math.max(0, ...named.map((name) => fit(name, owners, sort)));
    const fits = named.filter((name) => fit(name, owners, sort) === best);
    const written = fits.filter((name) => isWritten(name, owners));
    if (written.length) return { fits: written, caveat: !owners.length && !written[0].isPublic && PRIVATE_TOO };
    const asked = PARAMETER_SORTS.includes(sort) && owner ? `${owner}(${word})` : [...owners, word].join(".");
    if ([...owners, word].some((part) => PRIVATE.test(part)))
      return { fits: [], caveat: [[asked], " is private, so this site does not list it. Only ", FIND, " has its answer."] };
    const caveat = ["This site has no answer for ", [asked], " itself, but ", FIND, " may. What follows is for a name like it."];
    return { fits, caveat: fits.length > 0 && caveat };
  }

  /** The `names` that a query may mean, the best first, and the `caveats` to read before them. */
  async function find({ text, filters, clauses }) {
    const manifest = await store.manifest();
    const left = (among) => facets.narrowed(manifest, manifest.repositories, among).map(({ repo }) => repo);
    const unwanted = clauses.flatMap(({ not }) => (not?.length === 1 && not[0].filters) || []);
    const barred = unwanted.filter(([name]) => PLACES.includes(name)).flatMap((filter) => left([filter]));
    const repos = left(filters).filter((repo) => manifest.names?.repos.includes(repo) && !barred.includes(repo));
    const words = text.replace(new RegExp(String.raw`(?<!\S)(?:-|NOT )(?:${PLACES.join("|")}):(?:"[^"]*"|\S+)`, "g"), "");
    const sought = repos.length ? errors.namesIn(words, manifest.names.patterns).slice(0, MOST_SOUGHT) : [];
    const found = await Promise.all(sought.map((each) => bestFits(each, manifest.names, repos)));
    // Each thing that was asked about gets its best answer in before any gets a second.
    const names = [...found.flatMap(({ fits }) => fits.slice(0, 1)), ...found.flatMap(({ fits }) => fits)];
    return { names: [...new Set(names)], caveats: [...new Set(found.map(({ caveat }) => caveat).filter(Boolean))] };
  }

  function answer({ repo, qualified, presence, earlier, changes }) {
    const lines = [presence && [presence], earlier && [`${counted(earlier, "earlier change")} not shown.`], ...changes];
    return element(
      "div",
      { class: "pb-name" },
      element("p", {}, element("code", { class: "pb-name__title" }, qualified), ` in ${repo}`),
      lines.filter(Boolean).map((line) => element("p", {}, fragments.nodes(line))),
    );
  }

  /** The first few answers, or nothing if there is nothing to say. */
  function nodes({ names, caveats }, most) {
    const others = names.length > most && ["Other names fit too. Add the module or class, or run ", FIND, "."];
    const content = [
      caveats.map((caveat) => element("p", { class: "pb-names__caveat" }, fragments.nodes(caveat))),
      names.slice(0, most).map(answer),
      others && element("p", { class: "pb-meta" }, fragments.nodes(others)),
    ];
    const label = "Names that differ between releases";
    return names.length + caveats.length > 0 && element("section", { class: "pb-names", "aria-label": label }, content);
  }

  return { find, nodes };
})();
