// What a move between two releases breaks, arranged as views/interface.py does. search/breaks.py writes the tables.
pullbook.breaks ??= (() => {
  "use strict";

  const { element, fill } = pullbook.site;
  const { pieces, store } = pullbook;
  const { counted, digits } = pullbook.results;

  const REST = "to names that nothing shows to be public";
  const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

  /** One file's rows and tallies, for the move between two places in the list of releases. */
  function reader(file, from, to) {
    const has = (place) => file.masks.map((mask) => Boolean((BigInt(`0x${mask}`) >> BigInt(place)) & 1n));
    const [hasOld, hasNew] = [has(from), has(to)];
    const applies = ([old, wanted]) => hasOld[old] && hasNew[wanted];
    const line = (places) => places.map((place) => file.pieces[place]);
    const count = (tally) => sum(tally.filter(applies).map(([, , number]) => number));
    // A weight is zero for a change that is not certain, and negative for a raised requirement.
    const select = (rows) =>
      rows.filter(applies).map(([, , heading, weight, what, remarks = [], inside = []]) => {
        const names = count(inside);
        const ending = `${names ? `, with ${counted(names, "name")} in it` : ""}.${remarks.length ? " " : ""}`;
        return {
          heading: heading && file.headings[heading - 1],
          weight,
          line: [...line(what), ending, ...line(remarks)],
        };
      });
    return { line, count, select };
  }

  function weightOf(changes) {
    const weights = changes.map(({ weight }) => weight);
    return [Number(weights.some((weight) => weight < 0)), sum(weights.map(Math.abs)), changes.length];
  }

  function heaviestFirst(items, changesOf) {
    const weighed = items.map((item) => [weightOf(changesOf(item)), item]);
    weighed.sort(([a], [b]) => b[0] - a[0] || b[1] - a[1] || b[2] - a[2]);
    return weighed.map(([, item]) => item);
  }

  /** Changes by the entries that made them. `uncredited` heads those that have none. */
  function section({ select, line }, rows, most, uncredited) {
    const changes = select(rows);
    const made = new Map(changes.map(({ heading }) => [heading, []]));
    for (const change of changes) made.get(change.heading).push(change);
    let room = most;
    const groups = heaviestFirst([...made], ([, members]) => members).map(([heading, members]) => {
      const lines = heaviestFirst(members, (change) => [change]).slice(0, room).map((change) => change.line);
      room -= lines.length;
      return { heading: heading ? line(heading) : [uncredited], lines };
    });
    return {
      total: changes.length,
      certain: changes.filter(({ weight }) => weight).length,
      groups: groups.filter(({ lines }) => lines.length),
      notListed: changes.length - (most - room),
    };
  }

  function lead({ total, certain }) {
    if (!total) return "No public name, flag, variable or requirement was found to break.";
    if (!certain) return `${counted(total, "change")} to the public interface may break your code.`;
    const probable = certain < total ? `, and ${digits(total - certain)} more may` : "";
    return `${counted(certain, "change breaks", "changes break")} the public interface${probable}.`;
  }

  const notCompared = (cause) => ({ lead: `The code was not compared, since ${cause}.` });

  /** What breaks. If the code was not compared, there is only a `lead`, which says so. */
  async function compare(repository, from, to) {
    const isFromPin = from === repository.pin && repository.breaksFromPin;
    const [opening, rest] = ["breaks", "rest"].map((name) => repository[isFromPin ? `${name}FromPin` : name]);
    if (!opening) return notCompared("no Python package or C header of this repository was read");
    const table = await store.file(opening);
    const outside = [from, to].filter((tag) => !table.releases.includes(tag));
    if (outside.length) return notCompared(`the files of ${outside.join(" and ")} were not read`);
    const [old, wanted] = [from, to].map((tag) => table.releases.indexOf(tag));
    const uncredited = wanted < old ? table.goingBack : table.noCommit;
    const arrange = (file, name) => section(reader(file, old, wanted), file[name], table.mostLines, uncredited);
    const breaks = arrange(table, "breaks");
    return {
      lead: lead(breaks),
      breaks,
      deprecations: arrange(table, "deprecations"),
      restTotal: reader(table, old, wanted).count(table.restTally),
      rest: async () => arrange(await store.file(rest), "rest"),
      limits: table.limits.find(([a, b]) => a === from && b === to)?.[2] ?? table.generalLimits,
      linesShown: table.linesShown,
    };
  }

  const fold = (words, ...content) =>
    element("details", { class: "pb-fold" }, element("summary", {}, words), content);
  const list = (lines) => element("ul", {}, lines.map((line) => element("li", {}, pieces.nodes(line))));
  const unlisted = (count) => [
    `And ${counted(count, "more change")}, which `,
    ["pullbook upgrade --format json"],
    " lists.",
  ];

  function sectionNodes({ groups, notListed }, shown = Infinity) {
    const group = ({ heading, lines }) => {
      const folded = lines.length > shown + 1 ? lines.slice(shown) : [];
      return [
        element("p", { class: "pb-made-by" }, pieces.nodes(heading)),
        list(lines.slice(0, lines.length - folded.length)),
        folded.length > 0 && fold(counted(folded.length, "more change"), list(folded)),
      ];
    };
    return [groups.map(group), notListed > 0 && element("p", {}, pieces.nodes(unlisted(notListed)))];
  }

  function restFold({ restTotal, rest }) {
    const content = element("div", {}, "Loading…");
    const details = fold(`${counted(restTotal, "change")} ${REST}`, content);
    const show = () => rest().then(sectionNodes, pullbook.view.failure).then((nodes) => fill(content, nodes));
    details.ontoggle = () => details.open && show();
    return details;
  }

  /** The section that the upgrade view opens with. */
  function nodes(found) {
    const { breaks, deprecations, linesShown } = found;
    const details = breaks && [
      sectionNodes(breaks, linesShown),
      deprecations.total > 0 && [element("h3", {}, "Newly deprecated"), sectionNodes(deprecations, linesShown)],
      found.restTotal > 0 && restFold(found),
      element("p", { class: "pb-meta" }, found.limits),
    ];
    const opening = [element("h2", {}, "What breaks"), element("p", {}, found.lead)];
    return element("section", { id: "pb-breaks" }, opening, details);
  }

  function sectionMarkdown({ groups, notListed }) {
    const items = groups.flatMap(({ heading, lines }) => [
      `- ${pieces.markdown(heading)}`,
      ...lines.map((line) => `    - ${pieces.markdown(line)}`),
    ]);
    return [items.join("\n"), notListed && pieces.markdown(unlisted(notListed))];
  }

  /** The same as blocks of Markdown, of which some may be empty. */
  function markdown({ lead, breaks, deprecations, restTotal, limits }) {
    const details = breaks && [
      sectionMarkdown(breaks),
      deprecations.total && ["### Newly deprecated", sectionMarkdown(deprecations)],
      restTotal && `${counted(restTotal, "more change is", "more changes are")} ${REST}.`,
      pieces.escaped(limits),
    ];
    return ["## What breaks", pieces.escaped(lead), details].flat(Infinity);
  }

  return { compare, nodes, markdown };
})();
