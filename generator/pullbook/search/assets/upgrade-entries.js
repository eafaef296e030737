// The upgrade view's lists of entries: what is gained and lost, and those of them that bear on the user.
pullbook.upgradeEntries ??= (() => {
  const { element, fill } = pullbook.site;
  const { failure, remember, remembered } = pullbook.view;
  const { fragments, refs, results, store } = pullbook;
  const { escaped } = fragments;
  const { amount } = pullbook.releases;
  const { KIND_HEADINGS, codeSpans, counted, paragraph, reference, titleText } = results;
  const { count, fold, webAddress } = pullbook.upgrade;

  const FIRST = 30; // of each kind
  const FIRST_PICKED = 10; // of a list that repeats some of those
  const MORE = 200;

  const shownKinds = ({ byKind }, alwaysBreaking) =>
    [...byKind].filter(([kind, numbers]) => numbers.length || (alwaysBreaking && kind === "breaking"));

  /** `ref` has all of a list, so only an earlier release of its family is worth naming. */
  function worthNaming(repository, ref) {
    const family = ref.family ?? refs.latest(repository)?.family;
    const others = repository.refs.filter((each) => each !== ref && each.family === family);
    return new Set(others.map(({ name }) => name));
  }

  /** A list that is as long as the reader left it. `why` gives a sentence to go under an entry. */
  async function listOf(key, numbers, { remark, releases, clauses = [], why = null, isMixed = false }) {
    const list = element("ol", { class: "pb-results" });
    const more = element("button", { class: "pb-link pb-more" });
    function item(row, number) {
      const omitted = [
        row.state === "merged" && "state",
        "project",
        "mine",
        !isMixed && !row.probable && !row.guessed && "kind",
        !releases.has(row.release) && "release",
      ];
      const made = results.item({ ...row, remark: remark(number) }, clauses, omitted);
      if (why) made.append(element("span", { class: "pb-result__why" }, fragments.nodes(why(number))));
      return made;
    }
    async function extend(size) {
      const shown = list.children.length;
      more.disabled = true;
      const rows = await store
        .rows(numbers.slice(shown, shown + size))
        .finally(() => (more.disabled = false));
      list.append(...rows.map((row, place) => item(row, numbers[shown + place])));
      const left = numbers.length - list.children.length;
      fill(more, `Show ${Math.min(left, MORE)} more`).hidden = !left;
      return list.children[shown]?.querySelector("a");
    }
    function extended(link) {
      remember({ [key]: list.children.length });
      link.focus({ preventScroll: true });
    }
    const fail = (error) => fill(more, failure(error));
    more.onclick = () => extend(MORE).then((link) => more.isConnected && extended(link), fail);
    await extend(remembered()[key] ?? (isMixed ? FIRST_PICKED : FIRST));
    return [list, more];
  }

  async function markdownOf(numbers, { repository, remark, why = null }) {
    function item(row, number) {
      const title = fragments.markdown(codeSpans(titleText(row)));
      const asides = [row.probable && "probably breaking", remark(number) && escaped(remark(number))];
      const link = `[${reference(row)}](${webAddress(repository, row)})`;
      const line = [`- ${title}`, ...[link, ...asides].filter(Boolean).map((aside) => `(${aside})`)].join(
        " ",
      );
      return why ? `${line}\n    - ${fragments.markdown(why(number))}` : line;
    }
    return (await store.rows(numbers)).map((row, place) => item(row, numbers[place])).join("\n");
  }

  /** What the lists of one side share. */
  function optionsFor({ repository, from, to, changes, filter }, side) {
    const releases = worthNaming(repository, side === "gain" ? to : from);
    return { repository, remark: changes[side].remark, releases, clauses: filter?.clauses };
  }

  /** The "gain" or the "loss" by kind, unless it is empty. `none` is said if no entry of it is breaking. */
  async function side(upgrade, name, none = "") {
    const [found, options] = [upgrade.changes[name], optionsFor(upgrade, name)];
    if (!amount(found)) return null;
    const kindNode = async ([kind, numbers]) =>
      element(
        "section",
        {},
        element("h3", {}, results.kindLabel(kind, KIND_HEADINGS[kind]), " ", count(numbers.length)),
        numbers.length
          ? await listOf(`${name} ${kind}`, numbers, options)
          : element("p", { class: "pb-changes__none" }, none),
      );
    const kindMarkdown = async ([kind, numbers]) => [
      `### ${KIND_HEADINGS[kind]}`,
      (await markdownOf(numbers, options)) || "None detected.",
    ];
    return {
      id: name,
      heading: name === "gain" ? "What you gain" : "What you lose",
      title: `You ${name === "gain" ? name : "lose"} ${amount(found)}`,
      count: found.numbers.length,
      content: await Promise.all(shownKinds(found, none).map(kindNode)),
      markdown: () => Promise.all(shownKinds(found, none && !upgrade.changes.caveat).map(kindMarkdown)),
    };
  }

  /** The gains that change a watched path, in the order of their kinds. */
  async function watched(upgrade) {
    const { repository, changes, filter } = upgrade;
    if (!repository.inWatched) return null;
    const known = await store.file(repository.inWatched);
    const gained = [...changes.gain.byKind.values()].flat();
    const [numbers, unread] = [known.entries, known.unread].map((some) => {
      const set = new Set(some);
      return gained.filter((number) => set.has(number));
    });
    const changing = numbers.length
      ? counted(numbers.length, "entry changes", "entries change")
      : "no entry is known to change";
    const lead = [
      `Of what you gain${filter ? " and your filters leave" : ""}, ${changing} `,
      ...known.paths,
      unread.length ? `. The files of ${counted(unread.length, "entry", "entries")} were not read.` : ".",
    ];
    const options = { ...optionsFor(upgrade, "gain"), isMixed: true };
    return {
      id: "watched",
      heading: "In your watched paths",
      count: numbers.length,
      content: [
        paragraph(fragments.nodes(lead)),
        numbers.length > 0 && (await listOf("watched", numbers, options)),
      ],
      markdown: async () => [fragments.markdown(lead), await markdownOf(numbers, options)],
    };
  }

  /** The entries of both sides that change what the user's code reaches, in the order of their rank. */
  async function touching(upgrade) {
    if (!upgrade.repository.touches) return null;
    const [explained, entries, everyGap] = await store.file(upgrade.repository.touches);
    const differing = new Set([null, ...upgrade.changes.gain.numbers, ...upgrade.changes.loss.numbers]);
    const gaps = everyGap.filter(([number]) => differing.has(number)).map(([, gap]) => gap);
    const said = new Map(entries);
    const sides = ["gain", "loss"].flatMap((name) => {
      const own = new Set(upgrade.changes[name].numbers);
      const numbers = [...said.keys()].filter((number) => own.has(number));
      const options = { ...optionsFor(upgrade, name), isMixed: true, why: (number) => said.get(number) };
      return numbers.length ? [{ name, heading: name === "gain" ? "Gained" : "Lost", numbers, options }] : [];
    });
    if (!sides.length && !gaps.length) return null;
    const lead = sides.length ? explained : "None was found in what could be traced.";
    const missing = "This list may be incomplete";
    const gapList = element(
      "ul",
      {},
      gaps.map((gap) => element("li", {}, fragments.nodes(gap))),
    );
    const node = async ({ name, heading, numbers, options }) => [
      element("h3", {}, heading, " ", count(numbers.length)),
      await listOf(`touching ${name}`, numbers, options),
    ];
    const text = async ({ heading, numbers, options }) => [
      `### ${heading}`,
      await markdownOf(numbers, options),
    ];
    return {
      id: "touching",
      heading: "Changes to the code that you use",
      count: sides.flatMap(({ numbers }) => numbers).length,
      content: [
        paragraph(lead),
        gaps.length > 0 && fold(missing, gapList),
        await Promise.all(sides.map(node)),
      ],
      markdown: async () => [
        escaped(lead),
        gaps.map((gap) => `${missing}. ${fragments.markdown(gap)}`),
        await Promise.all(sides.map(text)),
      ],
    };
  }

  return { side, watched, touching };
})();
