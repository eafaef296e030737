// What the views share: keeping up with the reader, and keeping their state in the address.
pullbook.view ??= (() => {
  "use strict";

  let showing; // the query of the address that the page shows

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

  /** Put a list of [name, value] in the address. A `step` is one that Back undoes. */
  function setAddress(parameters, { step = false } = {}) {
    const address = new URL(location.href);
    Object.assign(address, { search: new URLSearchParams(parameters), hash: "" });
    history[step ? "pushState" : "replaceState"](null, "", address);
    showing = location.search;
  }

  /** Keep something for when the reader comes Back to this address. */
  const remember = (state) => history.replaceState({ ...history.state, ...state }, "");

  /** Call `show` with the address's parameters, now and whenever they change, while `place` is on the page. */
  function followAddress(place, show) {
    const path = location.pathname;
    const isHere = () => place.isConnected && location.pathname === path;
    const showAddress = () => show(new URLSearchParams((showing = location.search)));
    const follow = () => isHere() && location.search !== showing && showAddress();
    addEventListener("popstate", follow);
    window.location$?.subscribe(follow); // Material's instant navigation
    // Lists arrive after the browser has given up on returning to the same spot in them.
    place.addEventListener("click", ({ target }) => target.closest("a") && remember({ scrolled: scrollY }));
    showAddress().then(() => history.state?.scrolled && scrollTo(0, history.state.scrolled));
  }

  return { failure, latest, setAddress, remember, followAddress };
})();
