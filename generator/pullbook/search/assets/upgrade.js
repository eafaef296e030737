// What differs between two releases of a repository, as data and as Markdown. search/upgrades.py writes the tables.
pullbook.upgrade ??= (() => {
  "use strict";

  const { KINDS, KIND_HEADINGS, counted, dayName, reference, titleText, codeSpans } = pullbook.results;
  const { escaped } = pullbook.pieces;

  const ONLY_IN_PIN = "What your pin has from no listed branch or release is not counted as lost.";

  /** The entries whose marks pass `test`: by kind, newest first. */
  function select(table, test) {
    const differs = table.combinations.map(test);
    const found = { pulls: 0, commits: 0, byKind: new Map(KINDS.map((kind) => [kind, []])) };
    let number = 0;
    table.codes.forEach((code, place) => {
      const [combination, kind, isPull] = table.groups[code];
      number += table.gaps[place];
      if (!differs[combination]) return;
      found.byKind.get(kind).push(number);
      found[isPull ? "pulls" : "commits"]++;
    });
    for (const numbers of found.byKind.values()) numbers.reverse();
    return found;
  }

  /** The release that a tag, `latest`, or a version with no prefix means, if only one can be meant. */
  function releaseNamed(releases, typed, latest) {
    const name = typed === "latest" ? latest : typed;
    const version = (tag) => tag.toLowerCase().replace(/^.*?(?=\d+(?:\.|$))/, "").replace(/(?:\.0)+$/, "");
    const [exact] = releases.filter(({ tag }) => tag === name);
    const alike = releases.filter(({ tag }) => tag.toLowerCase() === name?.toLowerCase());
    const [only, rival] = /^v?\d/i.test(name) ? releases.filter(({ tag, day }) => day && version(tag) === version(name)) : [];
    return exact ?? alike[0] ?? (rival ? undefined : only);
  }

  function compare(table, from, to) {
    const [old, wanted] = [from, to].map((name) => table.releases.findIndex(({ tag }) => tag === name));
    const isGain = (marks) => marks[wanted] === "1" && marks[old] === "0";
    const isRelease = Boolean(table.releases[old].day);
    /** How much of an entry the release at `place` has, if only some. */
    const shareIn = (place) => (number) => {
      const share = table.shares[number]?.find(([, places]) => places.includes(place));
      return share && `${table.releases[place].tag} has ${share[0]}`;
    };
    return {
      gain: { ...select(table, isGain), remark: shareIn(old) },
      loss: { ...select(table, (marks) => marks[old] === "1" && marks[wanted] === "0"), remark: shareIn(wanted) },
      unread: [...table.caveats, ...(isRelease ? [] : [ONLY_IN_PIN])].join(" "),
      caveat:
        table.leftOut.some(isGain) &&
        `This list ${isRelease ? "is" : "may be"} incomplete: it leaves out what landed before ${dayName(table.since)}.`,
    };
  }

  /** "29 pull requests and 2 direct commits", or nothing if there are none. */
  function amount({ pulls, commits }) {
    return [pulls && counted(pulls, "pull request"), commits && counted(commits, "direct commit")]
      .filter(Boolean)
      .join(" and ");
  }

  const shownKinds = ({ byKind }, { alwaysBreaking = false } = {}) =>
    [...byKind].filter(([kind, numbers]) => numbers.length || (alwaysBreaking && kind === "breaking"));

  function markdownItem(row, { host, repo }, remark) {
    const line = codeSpans(titleText(row).replace(/\s+/g, " "));
    const title = line.map((piece, place) => (place % 2 ? `\`${piece}\`` : escaped(piece))).join("");
    const address = `https://${host}/${repo}/${row.number ? `pull/${row.number}` : `commit/${row.commit}`}`;
    const asides = [row.probable && "probably breaking", remark && escaped(remark)].filter(Boolean);
    return `- ${title} ([${reference(row)}](${address}))${asides.map((aside) => ` (${aside})`).join("")}`;
  }

  async function markdownSections(changes, repository, options) {
    const section = async ([kind, numbers]) => {
      const rows = await pullbook.store.rows(numbers);
      const items = rows.map((row, place) => markdownItem(row, repository, changes.remark(numbers[place])));
      return [`### ${KIND_HEADINGS[kind]}`, items.join("\n") || "None detected."];
    };
    return (await Promise.all(shownKinds(changes, options).map(section))).flat();
  }

  async function markdown(repository, from, to, { gain, loss, caveat, unread }, broken) {
    const blocks = [
      `# ${escaped(`${repository.repo}: ${from} to ${to}`)}`,
      `History as of ${dayName(repository.asOf)}.`,
      caveat,
      unread,
      pullbook.breaks.markdown(broken),
      `## You gain ${amount(gain) || "nothing"}`,
      amount(gain) && (await markdownSections(gain, repository, { alwaysBreaking: !caveat })),
      amount(loss) && [`## You lose ${amount(loss)}`, ...(await markdownSections(loss, repository))],
    ];
    return `${blocks.flat().filter(Boolean).join("\n\n")}\n`;
  }

  return { releaseNamed, compare, amount, shownKinds, markdown };
})();
