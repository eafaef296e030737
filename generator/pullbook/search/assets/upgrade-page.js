// The upgrade view: choose two releases, and see what you gain and lose.
// The address holds the choice and the filters.
pullbook.views.upgrade = (root) => {
  const { element, fill, upgradePage } = pullbook.site;
  const { latest, followAddress, setAddress, remember, remembered, failure } = pullbook.view;
  const { breaks, menus, nearest, refs, releases, results, store, upgrade } = pullbook;
  const { amount } = releases;
  const { code, paragraph } = results;

  const FIRST = 30; // of each kind
  const MORE = 200;

  let showing; // the repository's name, itself with its refs, and the two that are compared

  const repoSelect = element("select", { class: "pb-field", name: "repo", id: "pb-repo" });
  const ends = { from: endMenu("from", "You run"), to: endMenu("to", "You want") };
  const words = menus.textField((_, edit) => choose({}, edit), {
    id: "pb-words",
    type: "search",
    placeholder: "Words, or author:name",
  });
  const path = menus.pathField((_, edit) => choose({}, edit), { id: "pb-path", type: "search" });
  const labelled = (text, control, node = control) =>
    element("div", {}, element("label", { for: control.id, id: `${control.id}-label` }, text), node);
  const chooser = element(
    "div",
    { class: "pb-chooser", hidden: true },
    labelled("Repository", repoSelect),
    labelled("You run", ends.from.button, ends.from.node),
    labelled("You want", ends.to.button, ends.to.node),
    labelled("Only with these words", words),
    labelled("Only in this path", path.field),
  );
  const status = element("div", { class: "pb-outcome", role: "status" }, "Loading…");
  const body = element("div");
  fill(root, chooser, status, body);

  const notice = (content) => element("p", { class: "pb-notice" }, content);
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

  /** Only `from` may be a pin that is no release. */
  function isOffered(name, { sort }) {
    return name === "from" || sort !== "pin";
  }

  function endMenu(name, label) {
    const made = menus.releaseMenu(label, async () => {
      const { repository } = showing;
      const choice = (option) => ({
        ...option,
        chosen: option.ref === showing[name],
        toggle: () => choose({ [name]: option.label }),
      });
      const offered = repository.refs.filter((ref) => isOffered(name, ref));
      const options = menus.refOptions(repository, offered).map(choice);
      return { options, meant: menus.refsMeant([repository]) };
    });
    made.button.id = `pb-${name}`;
    made.button.firstElementChild.id = `pb-${name}-value`;
    made.button.setAttribute("aria-labelledby", `pb-${name}-label pb-${name}-value`);
    return made;
  }

  /** What each end of the address may mean. With no `from`, that is the pin. */
  function meanings(repository, parameters) {
    const found = refs.ends(repository, parameters.get("from") || repository.pin, parameters.get("to"));
    return { ...found, to: found.to.filter((ref) => isOffered("to", ref)) };
  }

  /** Fill in what the address leaves out: the latest release, and the last of an earlier line. */
  function chosenRefs(repository, meant) {
    const [old, wanted] = [meant.from, meant.to].map(([ref, rival]) => (rival ? undefined : ref));
    const all = refs.releases(repository);
    const to = wanted ?? refs.latest(repository, old?.name) ?? all.at(-1);
    const earlier = all.filter(
      ({ place, family }) => place < to.place && (to.sort !== "release" || family === to.family),
    );
    return { from: old ?? earlier.findLast(({ line }) => line !== to.line) ?? earlier.at(-1) ?? to, to };
  }

  /** The address's parameters, with some replaced. */
  const replacing = (parameters, changes) => [
    ...Object.entries(changes),
    ...[...parameters].filter(([name]) => !(name in changes)),
  ];

  /** Say which of the address's values were not found, since another has taken their place. */
  function notices(parameters, meant, { repository, ...chosen }, all) {
    const addressWith = (name) => (value) => upgradePage(replacing(parameters, { [name]: value }));
    function ofRepository(typed) {
      const near = nearest.among(all, typed, ({ repo }) => [repo, repo.split("/").at(-1)]);
      const question = nearest.question(
        near.map((each) => nameOf(each, all)),
        addressWith("repo"),
      );
      return [`This site has no releases of ${typed}, so this is ${repository.repo}.`, question];
    }
    function ofEnd(name, typed) {
      const isDoubt = meant[name].length > 1;
      const near = isDoubt
        ? meant[name]
        : refs.nearTo(typed, [repository]).filter((ref) => isOffered(name, ref));
      const cause = isDoubt
        ? `${typed} names several releases`
        : `${repository.repo} has no release ${typed}`;
      return [
        `${cause}, so this uses ${chosen[name].name}.`,
        nearest.question(
          near.map((ref) => ref.name),
          addressWith(name),
        ),
      ];
    }
    const { repo, ...typed } = Object.fromEntries(parameters);
    const said = [
      repo && !repositoryNamed(repo, all) && ofRepository(repo),
      ...["from", "to"].map((name) => typed[name] && meant[name].length !== 1 && ofEnd(name, typed[name])),
    ];
    return said.filter(Boolean).map(notice);
  }

  function showChoice(all) {
    const { repository } = showing;
    fill(
      repoSelect,
      all.map((each) => element("option", {}, nameOf(each, all))),
    );
    repoSelect.selectedIndex = all.findIndex(({ file }) => file === repository.file);
    for (const [name, { button }] of Object.entries(ends)) {
      fill(
        button.firstElementChild,
        [showing[name].name, menus.refRemark(repository, showing[name])].filter(Boolean).join(" · "),
      );
    }
    chooser.hidden = false;
  }

  /**
   * One kind's list, as long as the reader left it. `isWorthNaming` says whether a first release tells
   * anything.
   */
  async function kindSection(kind, numbers, { name, remark, isWorthNaming, clauses, none }) {
    const key = `${name} ${kind}`;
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
      list.append(...remarked.map((row) => results.item(row, clauses, omitted(row))));
      const left = numbers.length - list.children.length;
      fill(more, `Show ${Math.min(left, MORE)} more`).hidden = !left;
      return list.children[shown]?.querySelector("a");
    }
    function extended(link) {
      remember({ [key]: list.children.length });
      link.focus({ preventScroll: true });
    }
    more.onclick = () => extend(MORE).then((link) => more.isConnected && extended(link), fail);
    await extend(remembered()[key] ?? FIRST);
    const count =
      numbers.length > 0 && element("span", { class: "pb-count" }, results.digits(numbers.length));
    return element(
      "section",
      {},
      element("h3", {}, results.kindLabel(kind, results.KIND_HEADINGS[kind]), " ", count),
      numbers.length ? [list, more] : element("p", { class: "pb-changes__none" }, none),
    );
  }

  /**
   * One side of the comparison, or nothing if it is empty. With `none` to say, it says whether anything
   * breaks.
   */
  async function side(name, heading, changes, ref, { repository, clauses = [], none = "" }) {
    if (!amount(changes)) return null;
    const shown = upgrade.shownKinds(changes, { alwaysBreaking: Boolean(none) });
    // `ref` has all of these, so only an earlier release of its family is worth naming.
    const family = ref.family ?? refs.latest(repository)?.family;
    const named = new Set(
      repository.refs.filter((each) => each !== ref && each.family === family).map((each) => each.name),
    );
    const options = { name, remark: changes.remark, isWorthNaming: (tag) => named.has(tag), clauses, none };
    const sections = await Promise.all(shown.map(([kind, numbers]) => kindSection(kind, numbers, options)));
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
        button.parentElement.after(area);
        area.select();
      }
    }
    button.onclick = () => copy().catch(fail);
    return button;
  }

  function outcome({ from, to }, whole, { gain, loss }, filter) {
    if (from === to) return paragraph("Choose two different releases to compare them.");
    const link = (name, changes) =>
      element("a", { href: `#pb-${name}` }, element("strong", {}, amount(changes)));
    const opening = `From ${from.name} to ${to.name} you gain `;
    if (!filter) {
      const gained = element("strong", {}, amount(gain) || "nothing");
      return paragraph(opening, gained, ", and lose ", amount(loss) ? link("loss", loss) : "nothing", ".");
    }
    const parts = [
      amount(gain) && ["gain ", link("gain", gain)],
      amount(loss) && ["lose ", link("loss", loss)],
    ].filter(Boolean);
    const none = filter.isUnsure
      ? `It is not known whether any of them ${filter.said}.`
      : `None of them ${filter.said}.`;
    return paragraph(
      `${opening}${amount(whole.gain) || "nothing"}, and lose ${amount(whole.loss) || "nothing"}. `,
      parts.length ? [`Of those that ${filter.said}, you `, nearest.series(parts, "and"), "."] : none,
    );
  }

  function noHistory() {
    return paragraph(
      "There are no releases to compare yet. Add a repository that tags its releases under ",
      code("history"),
      " in mkdocs.yml, then sync and build again.",
    );
  }

  /** Show what `parameters` ask for. `onChosen` is given their full form, before the slow part. */
  async function compare(isCurrent, parameters, onChosen) {
    const { repositories } = await store.manifest();
    if (!repositories.length) return fill(status, noHistory());
    const listed =
      repositoryNamed(parameters.get("repo"), repositories) ??
      repositories.find(({ pin }) => pin) ??
      repositories[0];
    const [repository, table] = await Promise.all([refs.load(listed), store.file(listed.file)]);
    if (!isCurrent()) return;
    const meant = meanings(repository, parameters);
    const chosen = { repo: nameOf(listed, repositories), repository, ...chosenRefs(repository, meant) };
    showing = chosen;
    const { from, to } = chosen;
    showChoice(repositories);
    onChosen?.(replacing(parameters, { repo: chosen.repo, from: from.name, to: to.name }));

    const whole = releases.compare(table, from, to);
    const filter =
      from !== to
        ? await pullbook.upgradeFilter.of(parameters, repository, whole, () => show(parameters))
        : null;
    const changes = filter ? releases.compare(table, from, to, filter.passes) : whole;
    const broken =
      from !== to && (await breaks.compare(repository, from, to, whole.loss.numbers, filter?.ofChanges));
    const options = { repository, clauses: filter?.clauses };
    const sections = await Promise.all([
      broken && breaks.nodes(broken),
      side("gain", "What you gain", changes.gain, to, {
        ...options,
        none: filter ? "" : noneDetected(repository, broken),
      }),
      side("loss", "What you lose", changes.loss, from, options),
    ]);
    if (!isCurrent()) return;
    const asOf = element(
      "span",
      { class: "pb-meta" },
      `History as of ${results.dayName(repository.asOf)}. ${changes.unread}`,
    );
    const filtered = filter ? [`This lists only the changes that ${filter.said}.`, ...filter.caveats] : [];
    const copy =
      broken && copyButton(() => upgrade.markdown(repository, from.name, to.name, changes, broken, filtered));
    const caveat = changes.caveat && notice(changes.caveat);
    fill(
      status,
      notices(parameters, meant, chosen, repositories),
      caveat,
      outcome(chosen, whole, changes, filter),
      filter?.nodes,
    );
    fill(body, element("div", { class: "pb-actions" }, asOf, copy), sections);
  }

  const show = latest((isCurrent, ...values) => compare(isCurrent, ...values).catch(fail));

  /**
   * Show what the controls say, with `changes` applied. Back undoes that as one step, or together with the
   * rest of its `edit`.
   */
  function choose(changes, edit) {
    const isSame = repoSelect.value === showing.repo;
    const kept = isSame ? { from: showing.from.name, to: showing.to.name } : {};
    const chosen = Object.entries({ repo: repoSelect.value, ...kept, ...changes, q: words.value });
    const globs = isSame ? path.globs() : []; // a path belongs to its repository
    const parameters = [...chosen, ...globs.map((glob) => ["path", glob])].filter(([, value]) => value);
    path.show(globs);
    show(new URLSearchParams(parameters), (whole) => setAddress(whole, edit ?? true));
  }

  repoSelect.onchange = () => choose({});

  followAddress(root, (parameters) => {
    words.value = parameters.get("q") ?? "";
    path.show(parameters.getAll("path"));
    return show(parameters);
  });
};
