// The controls that filters are made of.
pullbook.menus ??= (() => {
  const { element, fill, textBox } = pullbook.site;
  const { dayName, digits } = pullbook.results;
  const { fieldValue } = pullbook.words;

  const FEW = 10; // a list with more options than this gets a box that narrows it
  const MOST = 60;
  const MOST_RELEASES = 1000; // they are in an order that a reader can scroll through

  /** Replace an element's controls, and hand the focus on to the one with the same `data-key`. */
  function refill(parent, ...children) {
    const key = parent.contains(document.activeElement) && document.activeElement.getAttribute("data-key");
    fill(parent, children);
    [...parent.querySelectorAll("[data-key]")].find((control) => control.dataset.key === key)?.focus();
  }

  /** Let the arrow keys move the focus along `controls()`. */
  function arrowKeys(parent, controls) {
    parent.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      const all = step && !event.isComposing ? controls() : [];
      if (!all.includes(event.target)) return;
      event.preventDefault();
      all[all.indexOf(event.target) + step]?.focus();
    });
  }

  const aside = ({ count, remark }) =>
    element("span", { class: "pb-count" }, count === undefined ? remark : digits(count));

  /** A button, and the panel that it opens. */
  function menu(name, onOpen, ...content) {
    const panel = element(
      "div",
      { class: "pb-menu__panel", role: "group", "aria-label": name, tabindex: -1, hidden: true },
      content,
    );
    const button = element(
      "button",
      { class: "pb-button pb-menu__button", "aria-expanded": "false" },
      element("span", {}, name),
    );
    const node = element("div", { class: "pb-menu" }, button, panel);

    function setOpen(open) {
      panel.hidden = !open;
      button.setAttribute("aria-expanded", open);
      if (!open) return;
      const overhang =
        node.getBoundingClientRect().left +
        panel.offsetWidth -
        node.closest("[data-started]").getBoundingClientRect().right;
      panel.style.setProperty("--pb-overhang", `${Math.max(0, overhang)}px`);
      button.focus(); // Safari does not focus a pressed button, and the panel closes by losing the focus
      onOpen();
    }

    function close() {
      setOpen(false);
      button.focus();
    }

    button.onclick = () => setOpen(panel.hidden);
    // Wait, since redrawing the options drops the focus for a moment.
    node.addEventListener("focusout", () =>
      setTimeout(() => node.contains(document.activeElement) || setOpen(false)),
    );
    node.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || panel.hidden) return;
      event.stopPropagation();
      close();
    });
    arrowKeys(node, () => [...node.querySelectorAll("button, input:not([type=date], [hidden])")]);
    return {
      node,
      button,
      close,
      isOpen: () => !panel.hidden,
      setActive: (active) => button.classList.toggle("pb-active", active),
    };
  }

  /** Runs of neighbours that have the same key, each as [key, members]. */
  function runs(items, keyOf) {
    const found = [];
    for (const item of items) {
      if (!found.length || found.at(-1)[0] !== keyOf(item)) found.push([keyOf(item), []]);
      found.at(-1)[1].push(item);
    }
    return found;
  }

  /** Put options under the headings of their `section`, and of their `group` within that. */
  function grouped(options, control, levels = ["section", "group"]) {
    if (!levels.length) return options.map(control);
    const [level, ...deeper] = levels;
    return runs(options, (option) => option[level]).map(([heading, members]) =>
      element(
        "div",
        { class: `pb-menu__${level}`, role: heading && "group", "aria-label": heading },
        heading && element("span", { class: "pb-menu__heading", "aria-hidden": "true" }, heading),
        grouped(members, control, deeper),
      ),
    );
  }

  /**
   * A list that typing narrows.
   * `show` takes options of the form {key, label, chosen, toggle}, which may have a
   * `count` or a `remark`, a `section` and a `group`; and a function that gives the keys that a text means
   * exactly.
   */
  function narrowingList(noun, control, most) {
    let options = [];
    let meant;
    const words = `Find ${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`;
    const narrow = textField(draw, { placeholder: words, "aria-label": words, hidden: true });
    const list = element("div", { class: "pb-menu__list" }, note("Counting…"));

    function kept() {
      const typed = fieldValue(narrow.value).split(" ");
      const exact = meant && narrow.value.trim() ? meant(narrow.value.trim()) : [];
      const has = ({ label, section = "" }) =>
        typed.every((word) => fieldValue(`${section} ${label}`).includes(word));
      const all = options.filter((option) => exact.includes(option.key) || has(option));
      return { all, best: all.find(({ key }) => exact.includes(key)) ?? all[0] };
    }

    function draw() {
      const { all } = kept();
      narrow.hidden = options.length <= FEW && !narrow.value;
      const more = all.length > most && note(`${digits(all.length - most)} more. Type to find them.`);
      const none =
        !all.length && note(narrow.value ? `No ${noun} here has that name.` : "None among these results.");
      refill(list, grouped(all.slice(0, most), control), more, none);
    }

    narrow.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing || !narrow.value) return;
      event.preventDefault(); // or it would press the button that gets the focus
      kept().best?.toggle();
    });

    function show(given, meaning) {
      [options, meant] = [given, meaning];
      draw();
    }

    /**
     * Start afresh, at the chosen option. A touch screen's keyboard would cover the list, so it is not called
     * up.
     */
    function begin() {
      narrow.value = "";
      draw();
      const chosen = list.querySelector('[aria-pressed="true"]');
      list.scrollTop = chosen instanceof HTMLElement ? chosen.offsetTop - list.clientHeight / 2 : 0;
      if (matchMedia("(pointer: fine)").matches) narrow.focus({ preventScroll: true });
    }

    return { nodes: [narrow, list], show, begin };
  }

  /** A list of boxes to tick. */
  const checklist = (noun) => narrowingList(noun, checkbox, noun === "release" ? MOST_RELEASES : MOST);

  /** A menu from which one release is chosen. `optionsOf` gives what its list's `show` takes, if it can. */
  function releaseMenu(name, optionsOf) {
    const list = narrowingList("release", (option) => toggleButton(option, "pb-menu__option"), MOST_RELEASES);
    const closing = (option) => ({
      ...option,
      toggle() {
        made.close();
        option.toggle();
      },
    });
    async function open() {
      const { options = [], meant } = (await optionsOf()) ?? {};
      list.show(options.map(closing), meant);
      if (made.isOpen()) list.begin();
    }
    const made = menu(name, open, list.nodes);
    return made;
  }

  /**
   * The options for a repository's refs: what is not released, and then each line from the highest version
   * down.
   */
  function refOptions(repository, refs) {
    const lines = runs(refs.toReversed(), ({ sort, line }) => (sort === "release" ? line : undefined));
    const headingOf = (line, members) =>
      (line ? members.length > 1 && `${line} line` : "Not released") || undefined;
    return lines.flatMap(([line, members]) =>
      members.map((ref) => ({
        ref,
        key: refKey(repository, ref),
        label: ref.name,
        group: headingOf(line, members),
        remark: refRemark(repository, ref),
      })),
    );
  }

  const refKey = ({ host, repo }, { name }) => fieldValue(`${host}/${repo}:${name}`);
  const refRemark = ({ pin = null }, { name, sort, day = null }) =>
    [day && dayName(day), sort === "branch" && "branch", name === pin && "your pin"]
      .filter(Boolean)
      .join(" · ");
  /** For a list's `show`: the keys of what a text means in these repositories. */
  const refsMeant = (repositories) => (text) =>
    repositories.flatMap((each) => pullbook.refs.meanings(text, each).map((ref) => refKey(each, ref)));

  /**
   * A field for globs, which a comma and a space keep apart. `onEdit` gets them, and the edit that they are
   * part of.
   */
  function pathField(onEdit, attributes) {
    const split = (text) =>
      text
        .split(/,\s+/)
        .map((glob) => glob.trim())
        .filter(Boolean);
    const field = textField((text, edit) => onEdit(split(text), edit), {
      placeholder: "src/cache or *.cu",
      ...attributes,
    });
    function show(globs) {
      if (split(field.value).join() !== globs.join()) field.value = globs.join(", ");
    }
    return { field, show, globs: () => split(field.value) };
  }

  /** All that is typed between entering a field and leaving it, or pressing Enter, is one edit. */
  function textField(onEdit, attributes) {
    let edit = {};
    const field = textBox({ class: "pb-field", type: "text", ...attributes, onchange: () => (edit = {}) });
    field.oninput = () => onEdit(field.value, edit);
    return field;
  }

  function checkbox(option) {
    const box = element("input", {
      type: "checkbox",
      checked: option.chosen,
      "data-key": option.key,
      onchange: option.toggle,
    });
    return element(
      "label",
      { class: "pb-menu__option" },
      box,
      element("span", {}, option.label),
      " ",
      aside(option),
    );
  }

  function toggleButton(option, style, content = option.label) {
    const attributes = {
      class: style,
      "aria-pressed": String(option.chosen),
      "data-key": option.key,
      onclick: option.toggle,
    };
    return element("button", attributes, element("span", {}, content), " ", aside(option));
  }

  const note = (words) => element("span", { class: "pb-menu__note" }, words);

  return {
    refill,
    arrowKeys,
    menu,
    checklist,
    toggleButton,
    releaseMenu,
    refOptions,
    refKey,
    refRemark,
    refsMeant,
    note,
    pathField,
    textField,
  };
})();
