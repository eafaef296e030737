// Sentences that search/fragments.py wrote. A fragment is text, [code], or [label, address on GitHub, page].
pullbook.fragments ??= (() => {
  const { element, page } = pullbook.site;

  const escaped = (text) => text.replace(/[\\`*_[\]<>&|~$]|^[-+#]|(?<=^\d+)[.)]/g, "\\$&");

  function node(fragment) {
    if (typeof fragment === "string") return fragment;
    const [text, web, path] = fragment;
    return web ? element("a", { href: path ? page(path) : web }, text) : element("code", {}, text);
  }

  function source(fragment) {
    if (typeof fragment === "string") return escaped(fragment);
    const [text, web] = fragment;
    if (web) return `[${text}](${web})`;
    const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
    const [fence, gap] = ["`".repeat(longest + 1), longest ? " " : ""];
    return fence + gap + text + gap + fence;
  }

  return {
    escaped,
    nodes: (line) => line.map(node),
    markdown: (line) => line.map(source).join("").replace(/\s+/g, " "),
  };
})();
