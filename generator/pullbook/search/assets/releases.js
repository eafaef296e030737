// What differs between two releases, as releases/compare.py has it. search/upgrades.py writes the tables.
pullbook.releases ??= (() => {
  const { KINDS, counted, dayName } = pullbook.results;

  const ONLY_IN_PIN = "What your pin has from no listed branch or release is not counted as lost.";

  /** Whether a ref is in one of the runs of places that start and stop at `edges`. */
  const isIn = (edges, ref) => Boolean(ref) && edges.filter((edge) => edge <= ref.place).length % 2 === 1;

  /** The entries that `has` has as their own and `lacks` lacks altogether: by kind, newest first. */
  function select(table, has, lacks, passes) {
    const differs = table.combinations.map(
      ([marked, asAnothers]) => isIn(marked, has) && !isIn(asAnothers, has) && !isIn(marked, lacks),
    );
    const found = { pulls: 0, commits: 0, numbers: [], byKind: new Map(KINDS.map((kind) => [kind, []])) };
    let number = 0;
    table.codes.forEach((code, place) => {
      const [combination, kind, isPull] = table.groups[code];
      number += table.gaps[place];
      if (!differs[combination] || !passes(number)) return;
      found.numbers.push(number);
      found.byKind.get(kind).push(number);
      found[isPull ? "pulls" : "commits"]++;
    });
    for (const numbers of found.byKind.values()) numbers.reverse();
    /** How much of an entry the other side has, if only some. */
    const remark = (entry) => {
      const share = table.shares[entry]?.find(([, edges]) => isIn(edges, lacks));
      return share && `${lacks.name} has ${share[0]}`;
    };
    return { ...found, remark };
  }

  /** What an upgrade between two refs gains and loses, of the entries that pass. No `from` is the start. */
  function compare(table, from, to, passes = (_entry) => true) {
    // What `since` left out is known only by its releases.
    const mayHide = (edges) => !isIn(edges, from) && (isIn(edges, to) || to.sort !== "release");
    const isSure = [from ?? to, to].every(({ sort }) => sort === "release");
    const bumps = new Set(table.bumps); // every release has a number of its own
    return {
      gain: select(table, to, from, passes),
      loss: select(table, from, to, (number) => !bumps.has(number) && passes(number)),
      unread: [...table.caveats, ...(from?.sort === "pin" ? [ONLY_IN_PIN] : [])].join(" "),
      caveat:
        table.leftOut.some(mayHide) &&
        `This list ${isSure ? "is" : "may be"} incomplete: it leaves out what landed before ${dayName(table.since)}.`,
    };
  }

  /** "29 pull requests and 2 direct commits", or nothing if there are none. */
  function amount({ pulls, commits }) {
    return [pulls && counted(pulls, "pull request"), commits && counted(commits, "direct commit")]
      .filter(Boolean)
      .join(" and ");
  }

  return { compare, amount, isIn };
})();
