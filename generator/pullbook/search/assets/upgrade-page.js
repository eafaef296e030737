// The upgrade view: choose two releases, and see what you gain and lose. The address holds the choice.
pullbook.views.upgrade = (root) => {
  "use strict";

  const { element, fill } = pullbook.site;
  const { latest, followAddress, setAddress, failure } = pullbook.view;
  const { breaks, results, store, upgrade } = pullbook;

  const FIRST = 30; // of each kind
  const MORE = 200;

  const selects = Object.fromEntries(
    ["repo", "from", "to"].map((name) => [
      name,
      element("select", { class: "pb-field", name, id: `pb-${name}` }),
    ]),
  );
  const labelled = (words, select) => element("div", {}, element("label", { for: select.id }, words), select);
  const chooser = element(
    "div",
    { class: "pb-chooser", hidden: true },
    labelled("Repository", selects.repo),
    labelled("You run", selects.from),
    labelled("You want", selects.to),
  );
  const status = element("div", { class: "pb-outcome", role: "status" }, "Loading…");
  const body = element("div");
  fill(root, chooser, status, body);

  const paragraph = (...content) => element("p", {}, content);
  const same = (a, b) => a.toLowerCase() === b?.toLowerCase();
  const fail = (error) => fill(status, paragraph(failure(error)));

  /** The repository's name in an address: with its host only where the name alone is ambiguous. */
  function nameOf(repository, all) {
    const first = all.find(({ repo }) => same(repo, repository.repo));
    return first === repository ? repository.repo : `${repository.host}/${repository.repo}`;
  }

  /** The repository that an address means, if it leaves no doubt. */
  function repositoryNamed(name, all) {
    const spelled = (spell) => all.filter((each) => same(spell(each), name));
    const [whole] = [...spelled(({ repo }) => repo), ...spelled(({ host, repo }) => `${host}/${repo}`)];
    const [bare, rival] = spelled(({ repo }) => repo.split("/").at(-1));
    return whole ?? (rival ? undefined : bare);
  }

  /** The release that `from` or `to` names. Only `from` may be a pin that is no release. */
  function releaseIn(parameters, name, { releases, latest }, pin) {
    const typed = parameters.get(name);
    if (name === "to") return upgrade.releaseNamed(releases.filter(({ day }) => day), typed, latest);
    return upgrade.releaseNamed(releases, pin && (!typed || typed === "pin") ? pin : typed, latest);
  }

  /** Fill in what the address leaves out: the latest release, and the pin or the last of an earlier line. */
  function chosenTags(table, parameters, pin) {
    const { releases, latest } = table;
    const named = (name) => releaseIn(parameters, name, table, pin);
    const newest = upgrade.releaseNamed(releases, latest);
    const family = named("from")?.family ?? newest.family;
    const to = named("to") ?? (family === newest.family ? newest : releases.findLast((each) => each.family === family));
    const earlier = releases.slice(0, releases.indexOf(to)).filter((each) => each.family === to.family);
    const from = named("from") ?? earlier.findLast(({ line }) => line !== to.line) ?? earlier.at(-1) ?? to;
    return { from: from.tag, to: to.tag };
  }

  /** Say which of the address's values were not found, since another has taken their place. */
  function notices(parameters, chosen, repository, isNamed, table) {
    const isFound = (name) => (name === "repo" ? isNamed : releaseIn(parameters, name, table, repository.pin));
    const missing = ["repo", "from", "to"].filter(
      (name) => parameters.get(name) && !isFound(name),
    );
    const words = (name) =>
      name === "repo"
        ? `This site has no releases of ${parameters.get(name)}, so this is ${repository.repo}.`
        : `${repository.repo} has no release ${parameters.get(name)}, so this uses ${chosen[name]}.`;
    return missing.map((name) => element("p", { class: "pb-notice" }, words(name)));
  }

  function showChoice(repositories, releases, chosen, pin) {
    const option = (value, words = value) => element("option", { value }, words);
    const words = ({ tag, day }) => [tag, day && results.dayName(day), tag === pin && "your pin"];
    const tags = (offered) => offered.map((each) => option(each.tag, words(each).filter(Boolean).join(" · "))).reverse();
    fill(
      selects.repo,
      repositories.map((each) => option(nameOf(each, repositories))),
    );
    fill(selects.from, tags(releases));
    fill(selects.to, tags(releases.filter(({ day }) => day)));
    for (const [name, select] of Object.entries(selects)) select.value = chosen[name];
    chooser.hidden = false;
  }

  /** `isWorthNaming` says whether an entry's first release tells the reader anything. */
  async function kindSection(kind, numbers, remark, isWorthNaming, none) {
    const list = element("ol", { class: "pb-results" });
    const more = element("button", { class: "pb-link pb-more" });
    async function extend(count) {
      const shown = list.children.length;
      more.disabled = true;
      const rows = await store
        .rows(numbers.slice(shown, shown + count))
        .finally(() => (more.disabled = false));
      const omitted = (row) => [
        row.state === "merged" && "state",
        "project",
        !row.probable && !row.guessed && "kind",
        !isWorthNaming(row.release) && "release",
      ];
      const remarked = rows.map((row, place) => ({ ...row, remark: remark(numbers[shown + place]) }));
      list.append(...remarked.map((row) => results.item(row, [], omitted(row))));
      const left = numbers.length - list.children.length;
      fill(more, `Show ${Math.min(left, MORE)} more`).hidden = !left;
      return list.children[shown]?.querySelector("a");
    }
    more.onclick = () => extend(MORE).then((link) => link.focus({ preventScroll: true }), fail);
    await extend(FIRST);
    const count =
      numbers.length > 0 && element("span", { class: "pb-count" }, results.digits(numbers.length));
    return element(
      "section",
      {},
      element("h3", {}, results.kindLabel(kind, results.KIND_HEADINGS[kind]), " ", count),
      numbers.length ? [list, more] : element("p", { class: "pb-changes__none" }, none),
    );
  }

  /** One side of the comparison, or nothing if it is empty. What is gained always says whether anything breaks. */
  async function side(name, heading, changes, release, releases, none) {
    if (!upgrade.amount(changes)) return null;
    const shown = upgrade.shownKinds(changes, { alwaysBreaking: name === "gain" });
    // `release` has all of these, so only an earlier one of its family is worth naming.
    const familyOf = (tag) => releases.find((each) => each.tag === tag)?.family;
    const isWorthNaming = (tag) => tag !== release && familyOf(tag) === familyOf(release);
    const sections = await Promise.all(
      shown.map(([kind, numbers]) => kindSection(kind, numbers, changes.remark, isWorthNaming, none)),
    );
    return element("section", { id: `pb-${name}` }, element("h2", {}, heading), sections);
  }

  /** What stands for an empty list of breaking entries. It says what was read. */
  function noneDetected(repository, broken) {
    const advice = "so read the project’s own notes too.";
    if (broken?.breaks) return `None detected among these entries. Behaviour is not compared, ${advice}`;
    if (repository.breaks) return `None detected. The code of these two releases was not compared, ${advice}`;
    return `None detected. Only labels, titles and descriptions are checked, ${advice}`;
  }

  function copyButton(markdown) {
    const button = element("button", { class: "pb-button", "aria-live": "polite" }, "Copy as Markdown");
    const area = element("textarea", {
      class: "pb-field pb-copy",
      "aria-label": "Markdown to copy",
      readonly: true,
      rows: 10,
    });
    async function copy() {
      const text = await markdown();
      try {
        await navigator.clipboard.writeText(text);
        fill(button, "Copied");
        setTimeout(() => fill(button, "Copy as Markdown"), 2000);
      } catch {
        // The clipboard is closed to a page served over plain HTTP.
        area.value = text;
        button.parentNode.after(area);
        area.select();
      }
    }
    button.onclick = () => copy().catch(fail);
    return button;
  }

  function outcome({ from, to }, { gain, loss }) {
    if (from === to) return paragraph("Choose two different releases to compare them.");
    const strong = (changes) => element("strong", {}, upgrade.amount(changes) || "nothing");
    const lost = upgrade.amount(loss) ? element("a", { href: "#pb-loss" }, strong(loss)) : "nothing";
    return paragraph(`From ${from} to ${to} you gain `, strong(gain), ", and lose ", lost, ".");
  }

  function noHistory() {
    const code = element("code", {}, "history");
    return paragraph(
      "There are no releases to compare yet. Add a repository that tags its releases under ",
      code,
      " in mkdocs.yml, then sync and build again.",
    );
  }

  async function compare(isCurrent, parameters) {
    const { repositories } = await store.manifest();
    if (!repositories.length) return fill(status, noHistory());
    const named = repositoryNamed(parameters.get("repo"), repositories);
    const repository = named ?? repositories.find(({ pin }) => pin) ?? repositories[0];
    const table = await store.file(repository.file);
    const chosen = { repo: nameOf(repository, repositories), ...chosenTags(table, parameters, repository.pin) };
    const changes = upgrade.compare(table, chosen.from, chosen.to);
    if (!isCurrent()) return;
    showChoice(repositories, table.releases, chosen, repository.pin);
    const broken = chosen.from !== chosen.to && (await breaks.compare(repository, chosen.from, chosen.to));
    const sides = await Promise.all([
      side("gain", "What you gain", changes.gain, chosen.to, table.releases, noneDetected(repository, broken)),
      side("loss", "What you lose", changes.loss, chosen.from, table.releases),
    ]);
    if (!isCurrent()) return;
    const read = `History as of ${results.dayName(repository.asOf)}. ${changes.unread}`;
    const asOf = element("span", { class: "pb-meta" }, read);
    const copy =
      broken && copyButton(() => upgrade.markdown(repository, chosen.from, chosen.to, changes, broken));
    const caveat = changes.caveat && element("p", { class: "pb-notice" }, changes.caveat);
    fill(status, notices(parameters, chosen, repository, Boolean(named), table), caveat, outcome(chosen, changes));
    fill(body, element("div", { class: "pb-actions" }, asOf, copy), broken && breaks.nodes(broken), sides);
    return chosen;
  }

  const show = latest((isCurrent, parameters) => compare(isCurrent, parameters).catch(fail));

  chooser.addEventListener("change", async ({ target }) => {
    const names = target === selects.repo ? ["repo"] : Object.keys(selects);
    const chosen = await show(new URLSearchParams(names.map((name) => [name, selects[name].value])));
    if (chosen?.repo) setAddress(Object.entries(chosen), { step: true });
  });

  followAddress(root, show);
};
