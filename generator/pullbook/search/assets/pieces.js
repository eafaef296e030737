// Sentences that search/pieces.py wrote. A piece is text, [code], or [label, address on GitHub, page].
pullbook.pieces ??= (() => {
  "use strict";

  const { element, page } = pullbook.site;

  const escaped = (text) => text.replace(/[\\`*_[\]<>&|~$]|^[-+#]|(?<=^\d+)[.)]/g, "\\$&");

  function node(piece) {
    if (typeof piece === "string") return piece;
    const [text, web, path] = piece;
    return web ? element("a", { href: path ? page(path) : web }, text) : element("code", {}, text);
  }

  function source(piece) {
    if (typeof piece === "string") return escaped(piece);
    const [text, web] = piece;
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
