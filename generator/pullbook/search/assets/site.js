// Where the site is, and how to add to its pages. Every other script builds on this one.
// Each script defines its part of `pullbook` once, since instant navigation may run it again.
(window.pullbook ??= {}).site ??= (() => {
  "use strict";

  const assets = new URL(".", document.currentScript.src);
  const root = new URL(document.currentScript.dataset.root, location.href);

  /** Run a script from the assets folder, and resolve to the data that it left, if any. */
  function load(path, { inOrder = false } = {}) {
    return new Promise((resolve, reject) => {
      const script = element("script", { src: new URL(path, assets) });
      script.async = !inOrder;
      script.onload = script.onerror = ({ type }) => {
        script.remove();
        if (type === "load") resolve(script.payload);
        else reject(new Error(`${script.src} did not load`));
      };
      document.head.append(script);
    });
  }

  /** Build an element. Strings become text, never markup; what is null or false is left out. */
  function element(tag, attributes = {}, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") made[name] = value;
      else if (value != null && value !== false) made.setAttribute(name, value === true ? "" : value);
    }
    return fill(made, children);
  }

  function fill(parent, ...children) {
    parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
    return parent;
  }

  /** Wrap slow work so that only its latest call counts: `work` is given a way to ask whether it still is. */
  function latest(work) {
    let calls = 0;
    return (...values) => {
      const call = ++calls;
      return work(() => call === calls, ...values);
    };
  }

  /** Put a list of [name, value] in the address. A `step` is one that Back undoes. */
  function setAddress(parameters, { step = false } = {}) {
    const address = new URL(location.pathname, location.href);
    address.search = new URLSearchParams(parameters);
    history[step ? "pushState" : "replaceState"](null, "", address);
  }

  /** Call `show` with the address's parameters, now and after Back or Forward, while `view` is on the page. */
  function followAddress(view, show) {
    const path = location.pathname;
    const isHere = () => view.isConnected && location.pathname === path;
    const follow = () => isHere() && show(new URLSearchParams(location.search));
    addEventListener("popstate", follow);
    // Lists arrive after the browser has given up on returning to the same place in them.
    const remember = () => history.replaceState({ ...history.state, scrolled: scrollY }, "");
    view.addEventListener("click", ({ target }) => target.closest("a") && remember());
    follow().then(() => history.state?.scrolled && scrollTo(0, history.state.scrolled));
  }

  // The search page's box wins over the header's. Where MkDocs' own search is on, the key is theirs.
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (event.target.isContentEditable || event.target.matches("input:not([type=checkbox]), textarea"))
      return;
    const box = document.querySelector(".pb-query") ?? document.querySelector(".pb-find__input");
    if (!box) return;
    event.preventDefault();
    box.focus();
    box.select();
  });

  return {
    load,
    element,
    fill,
    latest,
    setAddress,
    followAddress,
    page: (path) => new URL(path, root).href,
    searchPage: (parameters) => new URL(`../search.html?${new URLSearchParams(parameters)}`, assets).href,
    UNAVAILABLE: "The search index did not load. The site may have just been updated: reload the page.",
  };
})();
