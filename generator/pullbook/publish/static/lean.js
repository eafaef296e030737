// Lean pages do not load Material's script, so this applies the light or dark scheme that the reader chose.
(() => {
  const root = new URL(document.currentScript.dataset.root, location.href);
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  let colours = { scheme: prefersDark ? "slate" : "default" };
  try {
    const chosen = JSON.parse(localStorage.getItem(`${root.pathname}.__palette`))?.color;
    if (chosen && chosen.media !== "(prefers-color-scheme)") colours = chosen;
  } catch {
    // Storage is off, so the system's preference stands.
  }
  for (const [name, value] of Object.entries(colours)) {
    if (value) document.body.setAttribute(`data-md-color-${name}`, value);
  }
})();
