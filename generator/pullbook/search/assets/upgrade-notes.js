// The maintainers' notes of the releases that an upgrade gains, as release_notes/gathered.py gathers them.
// search/gathered_notes.py writes the files.
pullbook.upgradeNotes ??= (() => {
  const { element } = pullbook.site;
  const { fragments, releases, store } = pullbook;
  const { isIn } = releases;
  const { dayName, paragraph } = pullbook.results;
  const { count, fewOf, lazyFold } = pullbook.upgrade;

  const FEW = 5; // of releases, entries or names; the others are folded or counted
  const UNMENTIONED = "Breaks that the notes do not mention";

  /** The highest comes first. */
  async function releasesGained({ repository, from, to, whole }, { upTo, after, heights }) {
    const within = (edges) => repository.refs.filter((ref) => isIn(edges, ref)).reverse();
    const isToTip = to === repository.refs.find(({ sort }) => sort === "branch");
    if (isToTip && from.day) return within(after[from.name]);
    const reached = within(upTo[to.name]);
    if (from.day && from.family === reached[0]?.family)
      return reached.filter(({ name }) => heights[name] > heights[from.name]);
    // A commit, a branch or another family has no place among these, so the entries gained must tell.
    const [table, gained] = [await store.file(repository.file), new Set(whole.gain.numbers)];
    return reached.filter(
      (ref) => releases.compare(table, undefined, ref, (number) => gained.has(number)).gain.numbers.length,
    );
  }

  /** A line for the breaks of each entry. A break counts only if a release that brought it has notes. */
  async function unmentioned({ repository, from, to }, listed, gained, noted) {
    const file = (from.name === repository.pin && listed.breaksFromPin) || listed.breaks;
    const table = file && (await store.file(file));
    const [old, wanted] = [from, to].map(({ name }) => table?.releases.indexOf(name) ?? -1);
    if (old < 0 || wanted < 0) return [];
    const has = (mask, place) => (BigInt(`0x${mask}`) >> BigInt(place)) & 1n;
    const byAge = gained.toSorted((a, b) => a.age - b.age);
    const isNoted = (edges) => noted.includes(byAge.find((ref) => isIn(edges, ref)));
    const isCovered = ([, entries]) =>
      noted.length === gained.length || (entries.length && entries.every(isNoted));
    const breaks = table.rows
      .filter(([oldIn, newIn]) => has(oldIn, old) && has(newIn, wanted))
      .map(([, , name, wider, mentions, maker]) => ({ name, wider, mentions, maker: table.makers[maker] }));
    // To mention one name of a removed module is to mention its removal.
    const isMentioned = ({ mentions }) => noted.some((ref) => isIn(mentions, ref));
    const told = new Set(breaks.filter(isMentioned).map(({ name, wider }) => wider[0] ?? name));
    const left = breaks.filter(
      ({ name, wider, maker }) => !told.has(name) && !told.has(wider[0]) && isCovered(maker),
    );
    const all = new Set(left.map(({ name }) => name));
    const outermost = left.filter(({ wider }) => !wider.some((name) => all.has(name)));
    return [...Map.groupBy(outermost, ({ maker }) => maker)].map(([[credit], own]) => ({
      credit,
      names: [...new Set(own.map(({ name }) => name))],
    }));
  }

  function breakLine({ credit, names }) {
    const named = names.slice(0, FEW).flatMap((name, place) => [place ? ", " : "", [name]]);
    const more = names.length > FEW ? ` and ${names.length - FEW} more` : "";
    return [...named, more, credit.length ? ", by " : "", ...credit];
  }

  /** Nothing, unless a release that the upgrade gains has notes. */
  async function part(upgrade) {
    if (!upgrade.repository.notes) return null;
    const listed = await store.file(upgrade.repository.notes);
    const gained = await releasesGained(upgrade, listed);
    const noted = gained.filter(({ name }) => Object.hasOwn(listed.files, name));
    if (!noted.length) return null;
    const without = gained.filter((ref) => !noted.includes(ref)).map(({ name }) => name);
    const named = without.length > FEW ? [...without.slice(0, FEW), `${without.length - FEW} more`] : without;
    const lacking =
      named.length > 0 && `No notes were found for ${pullbook.nearest.series(named, "and").flat().join("")}.`;
    const missed = await unmentioned(upgrade, listed, gained, noted);
    const size = missed.flatMap(({ names }) => names).length;
    const textOf = ({ name }) => store.file(listed.files[name]);

    async function prose(ref) {
      const { credit, html } = await textOf(ref);
      // render/description has sanitised it.
      const text = Object.assign(element("div", { class: "pb-prose" }), { innerHTML: html });
      return element(
        "div",
        { class: "pb-release-notes" },
        element("p", { class: "pb-meta" }, fragments.nodes(credit)),
        text,
      );
    }
    const folds = (refs) =>
      refs.map((ref) => lazyFold([element("b", {}, ref.name), ` · ${dayName(ref.day)}`], () => prose(ref)));
    const list = (some) =>
      element(
        "ul",
        {},
        some.map((each) => element("li", {}, fragments.nodes(breakLine(each)))),
      );
    return {
      id: "notes",
      heading: "The maintainers' notes",
      count: noted.length,
      style: "pb-interface",
      content: [
        fewOf(noted, FEW, folds, "earlier release"),
        lacking && paragraph(lacking),
        size > 0 &&
          element(
            "div",
            { id: "pb-unmentioned" },
            element("h3", {}, UNMENTIONED, " ", count(size)),
            paragraph(listed.notMentioned),
            fewOf(missed, FEW, list, "more entry", "more entries"),
          ),
      ],
      markdown: async () => [
        lacking && fragments.escaped(lacking),
        (await Promise.all(noted.map(textOf))).map(({ markdown }) => markdown),
        size > 0 && [
          `### ${UNMENTIONED}`,
          listed.notMentioned,
          missed.map((each) => `- ${fragments.markdown(breakLine(each))}`).join("\n"),
        ],
      ],
    };
  }

  return { part };
})();
