// A picture of the releases from the pin to the latest, with a bar for the lines that each one breaks.
pullbook.upgradeSteps ??= (() => {
  const { element } = pullbook.site;

  const sized = (style, share) => element("span", { class: style, style: `height: ${100 * share}%` });

  /** Nothing, unless the code was checked. `choose` is given the ends of an upgrade. */
  async function picture({ repository, from, to }, choose) {
    const own = repository.own && (await pullbook.store.file(repository.own));
    if (!own?.caption) return null;
    const most = Math.max(1, ...own.steps.map(({ lines }) => lines));
    const cell = (figure, bars, label, mark) => [
      element("span", { class: "pb-step__bar" }, element("span", { class: "pb-step__figure" }, figure), bars),
      element("span", { class: "pb-step__label" }, label),
      element("span", { class: "pb-step__mark" }, mark),
    ];
    function button({ tag, label, lines, begun, figure, mark, said, tone }) {
      const attributes = {
        class: `pb-step pb-step--${tone}`,
        "aria-pressed": String(from.name === repository.pin && to.name === tag),
        title: said,
        "data-key": tag,
        onclick: () => choose({ from: repository.pin, to: tag }),
      };
      const bars = [sized("pb-step__new", begun / most), sized("pb-step__old", (lines - begun) / most)];
      const shown = element("span", { "aria-hidden": "true" }, cell(figure, bars, label, mark));
      return element("button", attributes, shown, element("span", { class: "pb-step__said" }, said));
    }
    const longest = Math.max(own.pinLabel.length, ...own.steps.map(({ label }) => label.length));
    return element(
      "figure",
      { class: "pb-steps" },
      element(
        "div",
        {
          class: "pb-steps__grid",
          style: `--pb-label: ${longest}ch`,
          role: "group",
          "aria-label": "Releases after your pin",
        },
        element("span", { class: "pb-step pb-step--pin" }, cell("", [], own.pinLabel, "pin")),
        own.steps.map(button),
      ),
      element("figcaption", {}, own.caption),
    );
  }

  return { picture };
})();
