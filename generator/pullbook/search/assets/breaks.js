// What an upgrade between two releases breaks, arranged as views/interface.py does.
// search/breaks.py writes the tables.
pullbook.breaks ??= (() => {
  const { element, upgradePage } = pullbook.site;
  const { fragments, store } = pullbook;
  const { codeSpans, counted, digits, paragraph, reference, titleText } = pullbook.results;
  const { fewOf, fold, lazyFold, webAddress } = pullbook.upgrade;

  const MOST_NAMED = 3;
  const GROUPS_SHOWN = 10; // so that the gains are not far below
  const REST = "to names that nothing shows to be public";
  const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

  /**
   * One file's rows and tallies, for the span between two places in the list of releases.
   * A filter keeps the changes whose file passes `isInPath`, and whose words pass `isMentioned`.
   */
  function reader(file, from, to, { isInPath = (_path) => true, isMentioned = (_sentence) => true }) {
    const has = (place) => file.masks.map((mask) => Boolean((BigInt(`0x${mask}`) >> BigInt(place)) & 1n));
    const [hasOld, hasNew] = [has(from), has(to)];
    const applies = ([old, wanted]) => hasOld[old] && hasNew[wanted];
    const line = (places) => places.map((place) => file.fragments[place]);
    const passes = (path) => isInPath(file.fragments[path]);
    const count = (tally) => sum(tally.filter(applies).map(([, , number]) => number));
    // A weight is zero for a change that is not certain, and negative for a raised requirement.
    // A change stands for its parts, such as a package's modules, whose files are `elsewhere`.
    function change([, , made, weight, what, path, remarks = [], parts = 0]) {
      const [inside, elsewhere] = file.parts[parts - 1] ?? [[], []];
      const paths = [path, ...elsewhere.filter(applies).map(([, , other]) => other)];
      if (!paths.some(passes)) return [];
      const names = count(inside);
      const ending = `${names ? `, with ${counted(names, "name")} in it` : ""}.${remarks.length ? " " : ""}`;
      const heading = made && file.headings[made - 1];
      const text = line([...(heading || []), ...what, ...remarks, ...paths]).map(
        (fragment) => [fragment].flat()[0],
      );
      if (!isMentioned(text.join(" "))) return [];
      const sentence = [...line(what), ending, ...line(remarks)];
      return [{ heading, weight, path: file.fragments[path], line: sentence }];
    }
    return { line, count, select: (rows) => rows.filter(applies).flatMap(change) };
  }

  function weightOf(changes) {
    const weights = changes.map(({ weight }) => weight);
    return [weights.some((weight) => weight < 0) ? 1 : 0, sum(weights.map(Math.abs)), changes.length];
  }

  function heaviestFirst(items, changesOf) {
    const weighed = items.map((item) => [weightOf(changesOf(item)), item]);
    weighed.sort(([a], [b]) => b[0] - a[0] || b[1] - a[1] || b[2] - a[2]);
    return weighed.map(([, item]) => item);
  }

  /**
   * Changes by the entries that made them. Those that have none are grouped by `keyOf`, and headed by
   * `headingOf` it.
   */
  async function section({ select, line }, rows, most, { keyOf, headingOf }) {
    const changes = select(rows);
    const made = Map.groupBy(changes, (change) => change.heading || keyOf(change));
    let room = most;
    const groups = heaviestFirst([...made], ([, members]) => members).map(async ([key, members]) => {
      const lines = heaviestFirst(members, (change) => [change])
        .slice(0, room)
        .map((change) => change.line);
      room -= lines.length;
      return lines.length ? { heading: members[0].heading ? line(key) : await headingOf(key), lines } : [];
    });
    return {
      total: changes.length,
      certain: changes.filter(({ weight }) => weight).length,
      groups: (await Promise.all(groups)).flat(),
      notListed: changes.length - (most - room),
    };
  }

  /**
   * The tables know what removed a name, and not what added it. So going back names the lost entries of its
   * file.
   */
  function byFile(repository, from, to, lost) {
    const { host, repo } = repository;
    const isLost = new Set(lost);
    function named(row, place) {
      const title = codeSpans(titleText(row));
      return [place ? "; " : ": ", [reference(row), webAddress(repository, row), row.url], " ", ...title];
    }
    async function headingOf(path) {
      const numbers = (await pullbook.paths.changersOf(repository, path)).filter((number) =>
        isLost.has(number),
      );
      const opening = ["In ", [path], ". "];
      if (!numbers.length) return [...opening, "No entry that you lose is known to have changed it."];
      const amount = counted(numbers.length, "entry", "entries");
      if (numbers.length <= MOST_NAMED) {
        return [
          ...opening,
          `You lose ${amount} that changed it`,
          ...(await store.rows(numbers)).flatMap(named),
        ];
      }
      const history = `https://${host}/${repo}/commits/${encodeURI(`${from.name}/${path}`)}`;
      const here = upgradePage({ repo: `${host}/${repo}`, from: from.name, to: to.name, path: `/${path}` });
      return [...opening, "You lose ", [amount, history, `${here}#pb-loss`], " that changed it."];
    }
    return { keyOf: ({ path }) => path, headingOf };
  }

  function lead({ total, certain }) {
    if (!total) return "No public name, flag, variable or requirement was found to break.";
    if (!certain) return `${counted(total, "change")} to the public interface may break your code.`;
    const probable = certain < total ? `, and ${digits(total - certain)} more may` : "";
    return `${counted(certain, "change breaks", "changes break")} the public interface${probable}.`;
  }

  function filteredLead(breaks, all) {
    const whole = `Without your filters, ${counted(all, "change is", "changes are")} listed.`;
    return `${breaks.total ? lead(breaks) : "No change to the public interface matches."} ${whole}`;
  }

  const notCompared = (cause) => ({ lead: `The code was not compared, since ${cause}.` });

  /**
   * What breaks in an upgrade that loses the entries `lost`. Where no code was compared, a `lead` says so.
   */
  async function compare(repository, from, to, lost, filter) {
    const isFromPin = from.name === repository.pin && repository.breaksFromPin;
    const [opening, restFile] = ["breaks", "rest"].map(
      (name) => repository[isFromPin ? `${name}FromPin` : name],
    );
    if (!opening) return notCompared("no Python package or C header of this repository was read");
    const table = await store.file(opening);
    const outside = [from, to].filter(({ name }) => !table.releases.includes(name));
    const unreleased = outside.find(({ sort }) => sort === "branch" || sort === "prerelease");
    if (unreleased) return notCompared(`${unreleased.name} is no release. The upgrade command compares it`);
    if (outside.length)
      return notCompared(`the files of ${outside.map(({ name }) => name).join(" and ")} were not read`);
    const [old, wanted] = [from, to].map(({ name }) => table.releases.indexOf(name));
    const uncredited =
      wanted < old
        ? byFile(repository, from, to, lost)
        : { keyOf: () => 0, headingOf: () => [table.noCommit] };
    const read = (file) => reader(file, old, wanted, filter ?? {});
    const arrange = (file, name) => section(read(file), file[name], table.mostLines, uncredited);
    const rest = async () => arrange(await store.file(restFile), "rest");
    const [breaks, deprecations] = await Promise.all([
      arrange(table, "breaks"),
      arrange(table, "deprecations"),
    ]);
    const all = reader(table, old, wanted, {}).select(table.breaks).length;
    const restKept = filter && (await store.file(restFile).then((file) => read(file).select(file.rest)));
    return {
      lead: all > breaks.total ? filteredLead(breaks, all) : lead(breaks),
      breaks,
      deprecations,
      restTotal: restKept ? restKept.length : read(table).count(table.restTally),
      rest,
      limits: table.limits.find(([a, b]) => a === from.name && b === to.name)?.[2] ?? table.generalLimits,
      linesShown: table.linesShown,
    };
  }

  const list = (lines) =>
    element(
      "ul",
      {},
      lines.map((line) => element("li", {}, fragments.nodes(line))),
    );
  const unlisted = (count) => [
    `And ${counted(count, "more change")}, which `,
    ["pullbook upgrade --format json"],
    " lists.",
  ];

  function sectionNodes({ groups, notListed }, shown = Infinity) {
    const group = ({ heading, lines }) => [
      paragraph(element("span", { class: "pb-made-by" }, fragments.nodes(heading))),
      fewOf(lines, shown, list, "more change"),
    ];
    const lighter = shown < Infinity && groups.length > GROUPS_SHOWN + 1 ? groups.slice(GROUPS_SHOWN) : [];
    const size = sum(lighter.map(({ lines }) => lines.length));
    return [
      groups.slice(0, groups.length - lighter.length).map(group),
      size > 0 && fold(`${counted(size, "more change")}, by other entries`, lighter.map(group)),
      notListed > 0 && paragraph(fragments.nodes(unlisted(notListed))),
    ];
  }

  function nodes({ lead, breaks, deprecations, linesShown, restTotal, rest, limits }) {
    const details = breaks && [
      sectionNodes(breaks, linesShown),
      deprecations.total > 0 && [
        element("h3", {}, "Newly deprecated"),
        sectionNodes(deprecations, linesShown),
      ],
      restTotal > 0 && lazyFold(`${counted(restTotal, "change")} ${REST}`, () => rest().then(sectionNodes)),
      element("p", { class: "pb-meta" }, limits),
    ];
    return [paragraph(lead), details];
  }

  function sectionMarkdown({ groups, notListed }) {
    const items = groups.flatMap(({ heading, lines }) => [
      `- ${fragments.markdown(heading)}`,
      ...lines.map((line) => `    - ${fragments.markdown(line)}`),
    ]);
    return [items.join("\n"), notListed && fragments.markdown(unlisted(notListed))];
  }

  /** The same as blocks of Markdown, of which some may be empty. */
  function markdown({ lead, breaks, deprecations, restTotal, limits }) {
    const details = breaks && [
      sectionMarkdown(breaks),
      deprecations.total && ["### Newly deprecated", sectionMarkdown(deprecations)],
      restTotal && `${counted(restTotal, "more change is", "more changes are")} ${REST}.`,
      fragments.escaped(limits),
    ];
    return [fragments.escaped(lead), details];
  }

  const part = (found) => ({
    id: "breaks",
    heading: "What breaks",
    count: found.breaks?.total,
    style: "pb-interface",
    content: nodes(found),
    markdown: () => markdown(found),
  });

  return { compare, part };
})();
