// Where the site is, and how to start its views. Nothing else loads until a view is wanted.
// Until it is set, `window.pullbook` may be an element with that id, such as a heading.
if (!Object.hasOwn(window, "pullbook")) window.pullbook = /** @type {Pullbook} */ ({ views: {} });
pullbook.site ??= (() => {
  "use strict";

  const assets = new URL(".", /** @type {HTMLScriptElement} */ (document.currentScript).src);
  const root = new URL(document.currentScript.dataset.root, location.href);
  const loaded = new Map();
  // Every other file of the index is named by its content, so this is the one that must not come from a cache.
  const MANIFEST = `index/manifest.js?${Date.now()}`;

  /** Run a script from the assets folder, once, and resolve to the data that it left. */
  function load(path, unpack = (data) => data) {
    const run = (resolve, reject) => {
      const script = element("script", { src: new URL(path, assets) });
      script.onload = script.onerror = ({ type }) => {
        script.remove();
        if (type === "load") return resolve(script.payload);
        loaded.delete(path);
        reject(new Error(`${script.src} did not load`));
      };
      document.head.append(script);
    };
    if (!loaded.has(path)) loaded.set(path, new Promise(run).then(unpack));
    return loaded.get(path);
  }

  const manifest = () => load(MANIFEST);

  /** search/index.py joins each view's script. Views share parts, so a part defines itself only once. */
  async function start(view, ...elements) {
    const code = load(`views/${view}.js`);
    manifest().catch(() => {}); // this saves a round trip; the view asks again, and reports a failure
    await code;
    return pullbook.views[view](...elements);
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

  /** A box for names and paths, which the browser should not complete or correct. */
  const textBox = (attributes) =>
    element("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

  function startPage() {
    for (const view of ["search", "upgrade"]) {
      const place = document.querySelector(`#pullbook-${view}:not([data-started])`);
      if (!place) continue;
      place.toggleAttribute("data-started");
      start(view, place);
    }
  }

  // The search page's box wins over the header's, and over that of MkDocs' own search.
  function focusOnSlash(event) {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.isContentEditable || event.target.matches("input:not([type=checkbox]), textarea"))
      return;
    const box = document.querySelector(".pb-query") ?? document.querySelector(".pb-find__input");
    if (!(box instanceof HTMLInputElement)) return;
    event.preventDefault();
    event.stopPropagation();
    box.focus();
    box.select();
  }

  const viewAddress = (name, parameters) =>
    Object.assign(new URL(`../${name}.html`, assets), { search: new URLSearchParams(parameters) }).href;

  document.addEventListener("keydown", focusOnSlash);
  startPage();
  window.document$?.subscribe(startPage); // Material's instant navigation swaps pages without loading scripts

  return {
    load,
    manifest,
    start,
    element,
    fill,
    textBox,
    page: (path) => new URL(path, root).href,
    searchPage: (q, filters = []) => viewAddress("search", [...(q ? [["q", q]] : []), ...filters]),
    upgradePage: (parameters) => viewAddress("upgrade", parameters),
  };
})();
