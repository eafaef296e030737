// The controls that filters are made of.
pullbook.menus ??= (() => {
  "use strict";

  const { element, fill } = pullbook.site;
  const { digits } = pullbook.results;
  const { fieldValue } = pullbook.words;

  const FEW = 10; // a list with more options than this gets a box that narrows it
  const MOST = 60;

  /** Replace an element's controls, and hand the focus on to the one with the same `data-key`. */
  function refill(parent, ...children) {
    const key = parent.contains(document.activeElement) ? document.activeElement.dataset.key : undefined;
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

  const count = (number) => element("span", { class: "pb-count" }, digits(number));

  /** A button, and the panel that it opens. */
  function menu(name, onOpen, ...content) {
    const panel = element(
      "div",
      { class: "pb-menu__panel", role: "group", "aria-label": name, tabindex: -1, hidden: true },
      content,
    );
    const button = element("button", { class: "pb-button pb-menu__button", "aria-expanded": "false" }, name);
    const node = element("div", { class: "pb-menu" }, button, panel);

    function setOpen(open) {
      panel.hidden = !open;
      button.setAttribute("aria-expanded", open);
      if (!open) return;
      const overhang =
        node.getBoundingClientRect().left + panel.offsetWidth - node.parentNode.getBoundingClientRect().right;
      panel.style.left = `${-Math.max(0, overhang)}px`;
      button.focus(); // Safari does not focus a pressed button, and the panel closes by losing the focus
      onOpen();
    }

    button.onclick = () => setOpen(panel.hidden);
    // Wait, since redrawing the options drops the focus for a moment.
    node.addEventListener("focusout", () =>
      setTimeout(() => node.contains(document.activeElement) || setOpen(false)),
    );
    node.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || panel.hidden) return;
      event.stopPropagation();
      setOpen(false);
      button.focus();
    });
    arrowKeys(node, () => [...node.querySelectorAll("button, input:not([type=date], [hidden])")]);
    return {
      node,
      isOpen: () => !panel.hidden,
      setActive: (active) => button.classList.toggle("pb-active", active),
    };
  }

  /** A list of boxes to tick. `show` takes options of the form {key, label, count, chosen, toggle}. */
  function checklist(name) {
    let options = [];
    const words = `Find ${/^[AEIOU]/.test(name) ? "an" : "a"} ${name.toLowerCase()}`;
    const narrow = element("input", {
      class: "pb-field",
      type: "text",
      placeholder: words,
      "aria-label": words,
      hidden: true,
      oninput: draw,
    });
    const list = element("div", { class: "pb-menu__list" }, note("Counting…"));

    function draw() {
      const wanted = fieldValue(narrow.value);
      const kept = options.filter(({ label }) => fieldValue(label).includes(wanted));
      narrow.hidden = options.length <= FEW && !wanted;
      const more = kept.length > MOST && note(`${digits(kept.length - MOST)} more. Type to find them.`);
      refill(
        list,
        kept.slice(0, MOST).map(checkbox),
        more,
        !kept.length && note("None among these results."),
      );
    }

    function show(given) {
      options = given;
      draw();
    }

    return { nodes: [narrow, list], show };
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
      count(option.count),
    );
  }

  function toggleButton(option, style, content = option.label) {
    const attributes = {
      class: style,
      "aria-pressed": String(option.chosen),
      "data-key": option.key,
      onclick: option.toggle,
    };
    return element("button", attributes, element("span", {}, content), " ", count(option.count));
  }

  const note = (words) => element("span", { class: "pb-menu__note" }, words);

  return { refill, arrowKeys, menu, checklist, toggleButton };
})();
