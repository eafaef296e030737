// What differs between two releases of a repository, as data and as Markdown. search/upgrades.py writes the tables.
pullbook.upgrade ??= (() => {
  "use strict";

  const { KINDS, KIND_HEADINGS, counted, dayName, reference, titleText, codeSpans } = pullbook.results;

  /** The entries that release `has` holds and release `lacks` does not: by kind, newest first. */
  function difference(table, has, lacks) {
    const [inside, outside] = [has, lacks].map((wanted) =>
      table.releases.findIndex(({ tag }) => tag === wanted),
    );
    const differs = table.combinations.map((held) => held[inside] === "1" && held[outside] === "0");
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

  const compare = (table, from, to) => ({
    gain: difference(table, to, from),
    loss: difference(table, from, to),
  });

  /** "29 pull requests and 2 direct commits", or nothing if there are none. */
  function amount({ pulls, commits }) {
    return [pulls && counted(pulls, "pull request"), commits && counted(commits, "direct commit")]
      .filter(Boolean)
      .join(" and ");
  }

  const escaped = (text) => text.replace(/[\\`*_[\]<>&|~$]|^[-+#]|(?<=^\d+)[.)]/g, "\\$&");

  function markdownItem(row, { host, repo }) {
    const line = codeSpans(titleText(row).replace(/\s+/g, " "));
    const title = line.map((piece, place) => (place % 2 ? `\`${piece}\`` : escaped(piece))).join("");
    const address = `https://${host}/${repo}/${row.number ? `pull/${row.number}` : `commit/${row.commit}`}`;
    return `- ${title} ([${reference(row)}](${address}))${row.probable ? " (probably breaking)" : ""}`;
  }

  async function markdownSections(changes, repository, { alwaysBreaking = false } = {}) {
    const section = async ([kind, numbers]) => {
      const items = (await pullbook.store.rows(numbers)).map((row) => markdownItem(row, repository));
      return [`### ${KIND_HEADINGS[kind]}`, items.join("\n") || "None detected."];
    };
    const shown = [...changes.byKind].filter(
      ([kind, numbers]) => numbers.length || (alwaysBreaking && kind === "breaking"),
    );
    return (await Promise.all(shown.map(section))).flat();
  }

  async function markdown(repository, from, to, { gain, loss }) {
    const blocks = [
      `# ${escaped(`${repository.repo}: ${from} to ${to}`)}`,
      `History as of ${dayName(repository.asOf)}.`,
      `## You gain ${amount(gain) || "nothing"}`,
      amount(gain) && (await markdownSections(gain, repository, { alwaysBreaking: true })),
      amount(loss) && [`## You lose ${amount(loss)}`, ...(await markdownSections(loss, repository))],
    ];
    return `${blocks.flat().filter(Boolean).join("\n\n")}\n`;
  }

  return { compare, amount, markdown };
})();
