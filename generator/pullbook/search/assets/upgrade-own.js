// What an upgrade from the pin does to the user's own code. search/own_code.py writes the files.
pullbook.upgradeOwn ??= (() => {
  const { element } = pullbook.site;
  const { fragments, store } = pullbook;
  const { fewOf, fold } = pullbook.upgrade;
  const { paragraph } = pullbook.results;

  const FEW = 3; // of findings, whose diffs are then open; and of the doubtful lines before a fold

  function hintNode([words, diff], isOpen) {
    if (!diff.length) return element("span", { class: "pb-hint" }, fragments.nodes(words));
    const line = (text) => element({ "-": "del", "+": "ins" }[text[0]] ?? "span", {}, `${text}\n`);
    const made = fold(fragments.nodes(words), element("code", { class: "pb-diff" }, diff.map(line)));
    made.toggleAttribute("open", isOpen);
    return made;
  }

  function groupNode({ said, origin, lines, advice }, isOneOfFew, isAlarm) {
    const line = ([place, code]) =>
      element(
        "li",
        {},
        element("span", {}, fragments.nodes(place)),
        code && element("code", { class: "pb-finding__code" }, code),
      );
    const list = (some) => element("ul", {}, some.map(line));
    const hint = (each) => hintNode(each, isOneOfFew);
    return element(
      "div",
      { class: "pb-finding" },
      element("p", { class: "pb-finding__what" }, fragments.nodes(said)),
      origin.length > 0 && element("p", { class: "pb-finding__origin" }, fragments.nodes(origin)),
      lines.length > 0 && fewOf(lines, isAlarm ? Infinity : FEW, list, "more line"),
      advice.length > 0 && element("div", { class: "pb-finding__advice" }, advice.map(hint)),
    );
  }

  function fenced(lines, language) {
    const fence = "`".repeat(
      Math.max(2, ...(lines.join(" ").match(/`+/g) ?? []).map((run) => run.length)) + 1,
    );
    return lines.length ? [fence + language, ...lines, fence].map((line) => `      ${line}`) : [];
  }

  function groupMarkdown({ said, origin, lines, advice }) {
    const item = (words) => `    - ${fragments.markdown(words)}`;
    return [
      `- ${fragments.markdown([...said, " ", ...origin]).trim()}`,
      ...lines.flatMap(([place, code]) => [item(place), ...fenced(code ? [code] : [], "")]),
      ...advice.flatMap(([words, diff]) => [item(words), ...fenced(diff, "diff")]),
    ].join("\n");
  }

  function part({ id, heading, count, isAlarm, blocks }) {
    const node = ({ heading, lead, groups }) => [
      heading && element("h3", {}, heading),
      lead.length > 0 && paragraph(fragments.nodes(lead)),
      groups.map((group) => groupNode(group, groups.length <= FEW, isAlarm)),
    ];
    const text = ({ heading, lead, groups }) => [
      heading && `### ${fragments.escaped(heading)}`,
      fragments.markdown(lead),
      groups.map(groupMarkdown).join("\n"),
    ];
    const style = isAlarm ? "pb-own pb-alarm" : "pb-own";
    return {
      id,
      heading,
      count,
      isAlarm,
      style,
      content: blocks.map(node),
      markdown: () => blocks.map(text),
    };
  }

  const shellWord = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

  function notChecked({ repository, from, to }, { heading, elsewhere: [before, after] }) {
    const words = ["pullbook", "upgrade", repository.repo, "--from", from.name, "--to", to.name];
    const lead = [...before, [words.map(shellWord).join(" ")], ...after];
    return { id: "own", heading, blocks: [{ lead, groups: [] }] };
  }

  /** The parts for an upgrade. Where that was not checked, one says so. A repository with no pin has none. */
  async function parts(upgrade) {
    const { repository, from, to } = upgrade;
    if (!repository.own) return [];
    const own = await store.file(repository.own);
    const step = from.name === repository.pin && own.steps.find(({ tag }) => tag === to.name);
    return (step ? await store.file(step.file) : [notChecked(upgrade, own)]).map(part);
  }

  return { parts };
})();
