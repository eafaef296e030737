// The parts of the upgrade view put together: on the page, in its list of sections, and as Markdown.
pullbook.upgrade ??= (() => {
  const { element } = pullbook.site;
  const { counted, dayName, digits } = pullbook.results;
  const { escaped } = pullbook.fragments;

  // Headings would fill a phone's screen, so the list of sections has shorter names.
  const LABELS = {
    own: "Your code",
    conflicts: "Must move",
    doubts: "May break",
    unchecked: "Not checked",
    touching: "Code you use",
    watched: "Watched",
    notes: "Notes",
    breaks: "Public breaks",
    gain: "Gains",
    loss: "Losses",
  };

  const webAddress = ({ host, repo }, row) =>
    `https://${host}/${repo}/${row.number ? `pull/${row.number}` : `commit/${row.commit}`}`;

  const count = (number) => number > 0 && element("span", { class: "pb-count" }, digits(number));

  const fold = (words, ...content) =>
    element("details", { class: "pb-fold" }, element("summary", {}, words), content);

  /** The first `most` items, and a fold with the others, unless that would be just one. */
  function fewOf(items, most, nodesOf, one, many) {
    const rest = items.length > most + 1 ? items.slice(most) : [];
    const folded = rest.length > 0 && fold(counted(rest.length, one, many), nodesOf(rest));
    return [nodesOf(items.slice(0, items.length - rest.length)), folded];
  }

  /** A fold whose content is loaded when it is first opened. */
  function lazyFold(words, load) {
    const content = element("div", {}, "Loading…");
    const details = fold(words, content);
    let shown;
    function failed(error) {
      shown = null;
      return pullbook.view.failure(error);
    }
    details.ontoggle = () => {
      if (details.open)
        shown ??= load()
          .catch(failed)
          .then((loaded) => pullbook.site.fill(content, loaded));
      return shown;
    };
    return details;
  }

  /** Each part as a section, with its folds as the reader left them. */
  async function sections(parts) {
    const { remember, remembered } = pullbook.view;
    async function section({ id, heading, content, style }) {
      const made = element("section", { id: `pb-${id}`, class: style }, element("h2", {}, heading), content);
      const [folds, key] = [[...made.querySelectorAll("details")], `folds ${id}`];
      for (const place of remembered()[key] ?? []) if (folds[place]) folds[place].open = true;
      await Promise.all(folds.map((each) => each.ontoggle?.(null)));
      const opened = () => [...folds.keys()].filter((place) => folds[place].open);
      made.addEventListener("toggle", () => made.isConnected && remember({ [key]: opened() }), {
        capture: true,
      });
      return made;
    }
    return Promise.all(parts.map(section));
  }

  function contents(parts) {
    const link = ({ id, heading, count: size, isAlarm }) =>
      element(
        "a",
        { class: `pb-contents__link${isAlarm ? " pb-alarm" : ""}`, href: `#pb-${id}`, title: heading },
        LABELS[id],
        " ",
        count(size),
      );
    return element("nav", { class: "pb-contents", "aria-label": "Sections" }, parts.map(link));
  }

  async function markdown({ repository, from, to, changes, filter }, parts) {
    const section = async (part) => [`## ${escaped(part.title ?? part.heading)}`, await part.markdown()];
    const blocks = [
      `# ${escaped(`${repository.repo}: ${from.name} to ${to.name}`)}`,
      `History as of ${dayName(repository.asOf)}.`,
      filter && [`This lists only the changes that ${filter.said}.`, ...filter.caveats].map(escaped),
      changes.caveat,
      changes.unread,
      await Promise.all(parts.map(section)),
      !changes.gain.numbers.length && `## You gain nothing${filter ? " that is known to match" : ""}`,
    ];
    return `${blocks.flat(Infinity).filter(Boolean).join("\n\n")}\n`;
  }

  return { webAddress, count, fold, fewOf, lazyFold, sections, contents, markdown };
})();
