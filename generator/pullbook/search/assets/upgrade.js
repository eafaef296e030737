// A comparison of two releases as Markdown, and which of its kinds are shown.
pullbook.upgrade ??= (() => {
  const { KIND_HEADINGS, dayName, reference, titleText, codeSpans } = pullbook.results;
  const { escaped } = pullbook.fragments;
  const { amount } = pullbook.releases;

  const shownKinds = ({ byKind }, { alwaysBreaking = false } = {}) =>
    [...byKind].filter(([kind, numbers]) => numbers.length || (alwaysBreaking && kind === "breaking"));

  const webAddress = ({ host, repo }, row) =>
    `https://${host}/${repo}/${row.number ? `pull/${row.number}` : `commit/${row.commit}`}`;

  function markdownItem(row, repository, remark) {
    const title = pullbook.fragments.markdown(codeSpans(titleText(row)));
    const asides = [row.probable && "probably breaking", remark && escaped(remark)].filter(Boolean);
    return `- ${title} ([${reference(row)}](${webAddress(repository, row)}))${asides.map((aside) => ` (${aside})`).join("")}`;
  }

  async function markdownSections(changes, repository, options) {
    const section = async ([kind, numbers]) => {
      const rows = await pullbook.store.rows(numbers);
      const items = rows.map((row, place) => markdownItem(row, repository, changes.remark(numbers[place])));
      return [`### ${KIND_HEADINGS[kind]}`, items.join("\n") || "None detected."];
    };
    return (await Promise.all(shownKinds(changes, options).map(section))).flat();
  }

  /** `filtered` are the sentences that say how the lists were narrowed. */
  async function markdown(repository, from, to, { gain, loss, caveat, unread }, broken, filtered) {
    const blocks = [
      `# ${escaped(`${repository.repo}: ${from} to ${to}`)}`,
      `History as of ${dayName(repository.asOf)}.`,
      filtered.map(escaped),
      caveat,
      unread,
      pullbook.breaks.markdown(broken),
      `## You gain ${amount(gain) || (filtered.length ? "nothing that is known to match" : "nothing")}`,
      amount(gain) &&
        (await markdownSections(gain, repository, { alwaysBreaking: !caveat && !filtered.length })),
      amount(loss) && [`## You lose ${amount(loss)}`, ...(await markdownSections(loss, repository))],
    ];
    return `${blocks.flat().filter(Boolean).join("\n\n")}\n`;
  }

  return { webAddress, shownKinds, markdown };
})();
