// The upgrade view's controls. The address holds what they choose: a repository, two of its refs, and filters.
pullbook.upgradeChooser ??= (() => {
  const { element, fill, upgradePage } = pullbook.site;
  const { menus, nearest, query, refs } = pullbook;

  const same = (a, b) => a.toLowerCase() === b?.toLowerCase();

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
    return said.filter(Boolean).map((content) => element("p", { class: "pb-notice" }, content));
  }

  /** The repository that `repo:` among the words names. */
  function typedIn(text, all) {
    const names = query.parse(text ?? "").filters.filter(([name]) => name === "repo");
    return names.length === 1 ? repositoryNamed(names[0][1], all) : undefined;
  }

  /** What an address chooses among `all` the repositories. `repo:` among its words outranks the rest. */
  async function read(given, all) {
    const named = repositoryNamed(given.get("repo"), all) ?? all.find(({ pin }) => pin) ?? all[0];
    const listed = typedIn(given.get("q"), all) ?? named;
    // Releases and paths belong to their repository.
    const parameters =
      listed === named || !given.has("repo") ? given : new URLSearchParams({ q: given.get("q") });
    const repository = await refs.load(listed);
    const meant = meanings(repository, parameters);
    const chosen = { repo: nameOf(listed, all), repository, ...chosenRefs(repository, meant) };
    const address = replacing(parameters, { repo: chosen.repo, from: chosen.from.name, to: chosen.to.name });
    return { ...chosen, parameters, address, notices: notices(parameters, meant, chosen, all) };
  }

  /** `onChoose` is given the parameters that the controls stand for, and the step that led to them. */
  function create(onChoose) {
    let showing; // what `read` gave
    let all;

    const repoSelect = element("select", { class: "pb-field", name: "repo", id: "pb-repo" });
    const ends = { from: endMenu("from", "You run"), to: endMenu("to", "You want") };
    const words = menus.textField((_, edit) => choose({}, edit), {
      id: "pb-words",
      type: "search",
      placeholder: "Words, or author:name",
    });
    const path = menus.pathField((_, edit) => choose({}, edit), { id: "pb-path", type: "search" });
    const watched = element("div", {
      class: "pb-toggles",
      role: "group",
      "aria-label": "Your watched paths",
    });
    const labelled = (text, control, node = control) =>
      element("div", {}, element("label", { for: control.id, id: `${control.id}-label` }, text), node);
    const filters = element(
      "div",
      { class: "pb-chooser__filters", id: "pb-filters" },
      labelled("Only with these words", words),
      labelled("Only in this path", path.field),
      watched,
    );
    // Only a narrow screen has this button, and hides the filters until it is pressed.
    const opener = element(
      "button",
      {
        class: "pb-button pb-menu__button pb-chooser__opener",
        "aria-expanded": "false",
        "aria-controls": "pb-filters",
      },
      "Filter",
    );
    const setOpen = (isOpen) => opener.setAttribute("aria-expanded", isOpen);
    opener.onclick = () => setOpen(opener.getAttribute("aria-expanded") === "false");
    const node = element(
      "div",
      { class: "pb-chooser", hidden: true },
      labelled("Repository", repoSelect),
      labelled("You run", ends.from.button, ends.from.node),
      labelled("You want", ends.to.button, ends.to.node),
      opener,
      filters,
    );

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

    /** A button for each watched path, and one for them all. */
    function watchedButtons(globs = []) {
      const chosen = path.globs();
      function button(label, own) {
        const isOn = own.every((glob) => chosen.includes(glob));
        function toggle() {
          path.show([...chosen.filter((glob) => !own.includes(glob)), ...(isOn ? [] : own)]);
          choose({});
        }
        return menus.toggleButton({ key: label, label, chosen: isOn, toggle }, "pb-button");
      }
      const each = globs.map((glob) => button(glob, [glob]));
      const label = element("span", { class: "pb-meta", "aria-hidden": "true" }, "Watched");
      return each.length > 0 && [label, each.length > 1 && button("All watched paths", globs), each];
    }

    function show(choice, repositories) {
      [showing, all] = [choice, repositories];
      const { repository, parameters } = choice;
      fill(
        repoSelect,
        all.map((each) => element("option", {}, nameOf(each, all))),
      );
      repoSelect.value = choice.repo;
      for (const [name, { button }] of Object.entries(ends)) {
        const remark = menus.refRemark(repository, choice[name]);
        fill(button.firstElementChild, choice[name].name, remark && element("span", {}, ` · ${remark}`));
      }
      path.show(parameters.getAll("path"));
      menus.refill(watched, watchedButtons(repository.watched));
      const isFiltered = Boolean(parameters.get("q") || parameters.get("path"));
      opener.classList.toggle("pb-active", isFiltered);
      if (isFiltered) setOpen(true);
      node.hidden = false;
    }

    /** Back undoes `changes` as one step, or together with the rest of their `edit`. */
    function choose(changes, edit) {
      const isSame = repoSelect.value === showing.repo;
      const kept = isSame ? { from: showing.from.name, to: showing.to.name } : {};
      const chosen = Object.entries({ repo: repoSelect.value, ...kept, ...changes, q: words.value });
      const globs = isSame ? path.globs() : []; // a path belongs to its repository
      const parameters = [...chosen, ...globs.map((glob) => ["path", glob])].filter(([, value]) => value);
      onChoose(new URLSearchParams(parameters), edit ?? true);
    }

    repoSelect.onchange = () => {
      if (typedIn(words.value, all)) words.value = words.value.replace(/(?<!\S)repo:\S+\s*/i, "");
      choose({});
    };

    const showWords = (text) => (words.value = text);
    return { node, show, showWords, choose };
  }

  return { read, create };
})();
