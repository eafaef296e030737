// What a name, a flag or a pasted error asks about. Its patterns come from interface/changes/errors.py.
pullbook.errors ??= (() => {
  const DOTTED = String.raw`[A-Za-z_][\w.]*`;
  const FROM_IMPORT = new RegExp(String.raw`^from (${DOTTED}) import ([\w, ]+)$`);
  const IMPORT = new RegExp(String.raw`^import (${DOTTED})(?: as \w+)?$`);
  // pkg.run, run(), run(size), verbs.h:ibv_open_device, $LEVEL or LEVEL=1
  const NAME = new RegExp(String.raw`^(?:([\w./-]+):)?\$?(${DOTTED})(?:\((\w*)=?\)|=\S*)?$`);
  const FLAG = /(?<![^\s'"`])--?[A-Za-z][\w.-]*/g;
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours start with Escape
  const COLOUR = /\x1b\[[\d;]*m/g;

  const undotted = (text) => text.replace(/\.+$/, "");
  const flags = (text) => (text.match(FLAG) ?? []).map((flag) => [undotted(flag), null, "flag"]);

  function split(dotted, owner, sort) {
    const path = undotted(dotted).split(".");
    return [path.pop(), [undotted(owner), ...path].filter(Boolean).join(".") || null, sort];
  }

  /** The dotted name in a C++ symbol, such as `ns.run` for `_ZN2ns3runEv`. Any other name is kept. */
  function demangled(symbol) {
    const [start, nested] = /^_Z(NK?)?(?=\d)/.exec(symbol) ?? [];
    if (!start) return symbol;
    const parts = [];
    let rest = symbol.slice(start.length);
    while (/^\d/.test(rest) && (nested || !parts.length)) {
      const [length] = /^\d{1,4}/.exec(rest);
      const end = length.length + Number(length);
      parts.push(rest.slice(length.length, end));
      rest = rest.slice(end);
    }
    return parts.every(Boolean) ? parts.join(".") : symbol;
  }

  function inMessage({ name, owner = "", several }, sort) {
    const holder = owner.split("<locals>.").at(-1);
    if (sort === "flag") return flags(several);
    if (sort === "string") return [[name, holder || null, sort]];
    if (several === undefined) return [split(demangled(name), holder, sort)];
    const names = several.match(/(?<=')\w+(?=')/g) ?? several.match(/\w+/g) ?? [];
    return names.map((each) => split(each, holder, sort));
  }

  function typed(text) {
    if (text.startsWith("-")) return flags(text);
    const [, source, imported] = FROM_IMPORT.exec(text) ?? [];
    if (source) {
      const names = imported.split(",").map((part) => part.trim().split(" ")[0]);
      return names.filter(Boolean).map((name) => split(name, source, "name"));
    }
    const [, module] = IMPORT.exec(text) ?? [];
    if (module) return [split(module, "", "module")];
    const [, owner = "", name, parameter] = NAME.exec(text) ?? [];
    if (name) return [parameter ? [parameter, name, "parameter"] : split(name, owner, "unknown")];
    if (!/^\w+(?:-\w+)+$/.test(text)) return [];
    return [[`--${text}`, null, "flag"], [text, null, "unknown"]]; // a flag without its dashes, or a package
  }

  /** A list of [name, owner, sort]: the last error first, and each thing once. */
  function namesIn(pasted, patterns) {
    const text = pasted.replace(COLOUR, "").trim();
    const byEnd = new Map();
    for (const [sort, source, options] of patterns) {
      for (const match of text.matchAll(new RegExp(source, options))) {
        const end = match.index + match[0].length;
        if (!byEnd.has(end)) byEnd.set(end, inMessage(match.groups, sort));
      }
    }
    const inErrors = [...byEnd].sort(([a], [b]) => b - a).flatMap(([, found]) => found);
    const all = inErrors.length ? inErrors : typed(text.replace(/^[`'"]+|[`'"]+$/g, ""));
    return [...new Map(all.map((sought) => [String(sought), sought])).values()];
  }

  return { namesIn };
})();
