// What the views share: keeping up with the reader, and keeping their state in the address.
pullbook.view ??= (() => {
  let showing; // the query of the address that the page shows
  let edit; // the step that led to it
  // Material's instant navigation overwrites the history's state, but leaves the page's memory alone.
  const keptAt = new Map();
  let kept = {}; // how long its lists are, and where the reader is in them

  /** What to tell the reader. The console gets the cause. */
  function failure(error) {
    console.error(error);
    return "The search index did not load. The site may have just been updated: reload the page.";
  }

  /** Wrap slow work so that only its latest call counts: `work` is given a way to ask whether it still is. */
  function latest(work) {
    let calls = 0;
    return (...values) => {
      const call = ++calls;
      return work(() => call === calls, ...values);
    };
  }

  /**
   * Put a list of [name, value] in the address. A `step` is one that Back undoes: `true`, or any object that
   * stands for one edit, all of whose changes make a single step.
   */
  function setAddress(parameters, step = false) {
    const address = new URL(location.href);
    Object.assign(address, { search: new URLSearchParams(parameters), hash: "" });
    const isNew = step === true || (step && step !== edit);
    if (isNew && address.search === location.search) return;
    if (isNew) remember({ scrolled: scrollY });
    history[isNew ? "pushState" : "replaceState"](null, "", address);
    [showing, edit, kept] = [location.search, step, {}];
  }

  /** Keep something for when the reader comes Back to this address. */
  function remember(state) {
    keptAt.set(location.pathname + location.search, Object.assign(kept, state));
    history.replaceState({ ...history.state, ...kept }, "");
  }

  const remembered = () => kept;

  /**
   * Call `show` with the address's parameters, now and whenever they change, while `place` is on the page.
   */
  function followAddress(place, show) {
    const path = location.pathname;
    const isHere = () => place.isConnected && location.pathname === path;
    let arriving = 0;
    async function showAddress() {
      const before = history.state && keptAt.get(path + location.search);
      [showing, edit, kept] = [location.search, null, { ...before, ...history.state }];
      const { scrolled } = kept;
      arriving++;
      await show(new URLSearchParams(showing));
      // Lists arrive after the browser has given up on returning to the same spot in them.
      if (--arriving) return;
      if (scrolled) scrollTo(0, scrolled);
      else document.getElementById(location.hash.slice(1))?.scrollIntoView();
    }
    const follow = () => isHere() && location.search !== showing && showAddress();
    const keepPlace = () =>
      isHere() && !arriving && location.search === showing && remember({ scrolled: scrollY });
    const leave = ({ target }) => target.closest("a") && keepPlace();
    addEventListener("popstate", follow);
    window.location$?.subscribe(follow); // Material's instant navigation
    addEventListener("scrollend", keepPlace);
    addEventListener("click", leave, { capture: true });
    showAddress();
  }

  return { failure, latest, setAddress, remember, remembered, followAddress };
})();
