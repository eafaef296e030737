// The upgrade view: choose two releases, and see what breaks, what you gain and what you lose.
pullbook.views.upgrade = (root) => {
  const { element, fill } = pullbook.site;
  const { latest, followAddress, setAddress, failure } = pullbook.view;
  const { breaks, menus, nearest, releases, results, store, upgradeChooser, upgradeEntries } = pullbook;
  const { amount } = releases;
  const { code, paragraph } = results;

  const fail = (error) => fill(status, paragraph(failure(error)));
  const show = latest((isCurrent, ...values) => compare(isCurrent, ...values).catch(fail));
  const chooser = upgradeChooser.create(show);
  const picture = element("div");
  const status = element("div", { class: "pb-outcome", role: "status" }, "Loading…");
  const body = element("div");
  fill(root, chooser.node, picture, status, body);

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

  function outcome({ from, to, whole, changes: { gain, loss }, filter }) {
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

  /** The sections of the page, the most pressing first. */
  async function partsOf(upgrade) {
    const { repository, from, to, whole, filter } = upgrade;
    if (from === to) return [];
    const own = Promise.all([
      pullbook.upgradeOwn.parts(upgrade),
      upgradeEntries.touching(upgrade),
      upgradeEntries.watched(upgrade),
      pullbook.upgradeNotes.part(upgrade),
    ]);
    async function general() {
      const broken = await breaks.compare(repository, from, to, whole.loss.numbers, filter?.ofChanges);
      return Promise.all([
        breaks.part(broken),
        upgradeEntries.side(upgrade, "gain", filter ? "" : noneDetected(repository, broken)),
        upgradeEntries.side(upgrade, "loss"),
      ]);
    }
    return (await Promise.all([own, general()])).flat(2).filter(Boolean);
  }

  /** Show what `parameters` ask for. After a `step` of the reader's, the address gets their full form. */
  async function compare(isCurrent, parameters, step) {
    const { repositories } = await store.manifest();
    if (!repositories.length) return fill(status, noHistory());
    const choice = await upgradeChooser.read(parameters, repositories);
    const { repository, from, to } = choice;
    const table = await store.file(repository.file);
    if (!isCurrent()) return;
    chooser.show(choice, repositories);
    if (step) setAddress(choice.address, step);

    const whole = releases.compare(table, from, to);
    const again = () => show(parameters);
    const filter =
      from === to ? null : await pullbook.upgradeFilter.of(choice.parameters, repository, whole, again);
    const changes = filter ? releases.compare(table, from, to, filter.passes) : whole;
    const upgrade = { repository, from, to, whole, changes, filter };
    const [parts, steps] = await Promise.all([
      partsOf(upgrade),
      pullbook.upgradeSteps.picture(upgrade, chooser.choose),
    ]);
    const sections = await pullbook.upgrade.sections(parts);
    if (!isCurrent()) return;
    const asOf = `History as of ${results.dayName(repository.asOf)}. ${changes.unread}`;
    const copy = parts.length > 0 && copyButton(() => pullbook.upgrade.markdown(upgrade, parts));
    const caveat = changes.caveat && element("p", { class: "pb-notice" }, changes.caveat);
    menus.refill(picture, steps);
    fill(status, choice.notices, caveat, outcome(upgrade), filter?.nodes);
    fill(
      body,
      parts.length > 0 && pullbook.upgrade.contents(parts),
      element("div", { class: "pb-actions" }, element("span", { class: "pb-meta" }, asOf), copy),
      sections,
    );
  }

  followAddress(root, (parameters) => {
    chooser.showWords(parameters.get("q") ?? "");
    return show(parameters);
  });
};
