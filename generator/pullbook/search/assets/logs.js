// What a pasted log has around its message. No result needs to have that.
pullbook.logs ??= (() => {
  const anyOf = (patterns, flags) => new RegExp(patterns.map((each) => each.source ?? each).join("|"), flags);

  const TIME = String.raw`\d\d:\d\d:\d\d(?:[.,]\d+)?`;
  const LEVEL = "(?:CRITICAL|FATAL|ERROR|WARN|WARNING|DIAG|INFO|DEBUG|TRACE)";
  const SOURCE = String.raw`\.(?:py|c|cc|cpp|cu|cuh|h|hpp|inl)`;
  // What says only where and when a line was written.
  const NOISE = anyOf(
    [
      /\[(?:[Rr]ank|default) ?\d+\]:?/, // torchrun
      /\(\w+ pid=[^)]*\)|\[repeated \d+x[^\]]*\]/, // Ray
      String.raw`\[[^[\]]*${TIME}[^[\]]*\]|\[ *\d+\.\d{6}\]`,
      String.raw`(?<!\S)(?:\d{4}-\d\d-\d\d[ T]|[IWEF]\d{4} )?${TIME}\S*(?: \d+(?= ))?`,
      // NCCL's and UCX's host:pid:thread
      String.raw`(?<!\S)\[?[\w.-]+(?<!${SOURCE}):\d+ ?:\d+[^\s\]]*\]?(?: \[\d+\])?(?= )`,
    ],
    "g",
  );
  // A level or an address alone, as in `NCCL DEBUG`, may be just what the reader wants.
  const NOISE_IN_LOG = anyOf([String.raw`(?<!\S)(?:NCCL |UCX )?${LEVEL}(?!\S)`, /\b0x[\da-f]{8,}\b/], "g");
  // Its outer frames, and then the function and the code of its innermost.
  const TRACEBACK = /(.*File "[^"]+", line \d+(?:, in)?)(.*?)(?= [\w.]+(?:Error|Exception)(?::|$))/y;
  const TRACEBACK_START = /Traceback \(most recent call last\):|File "|$/;
  // What an entry may quote, but seldom does: the type of an error, its level, and its place in the source.
  const FRAMING = anyOf([
    /^[\w.]*(?:Error|Exception|Warning):$|^(?:error|warning):$/,
    String.raw`^(?:\[${LEVEL}\]:?|${LEVEL}:)$`,
    String.raw`^\[?[\w./+-]+${SOURCE}(?::\d+|\(\d+\))\S*$|^/\S+/\S+:$`,
  ]);

  /**
   * The line's `text` with spaces in place of its `noise`, and where a traceback's innermost `frame` starts and
   * ends. A line of noise alone is kept.
   */
  function cleaned(line) {
    const [noise, frame] = [[], []];
    const blank = (found) => noise.push(found) && " ".repeat(found.length);
    function innermost(whole, outer, inner, start) {
      frame.push(start, start + whole.length);
      return " ".repeat(outer.length) + inner.replace(/\W/g, " ");
    }
    TRACEBACK.lastIndex = line.search(TRACEBACK_START); // to try from every frame would be slow
    const stamped = line.replace(NOISE, blank).replace(TRACEBACK, innermost);
    const text = stamped !== line ? stamped.replace(NOISE_IN_LOG, blank) : line;
    return /\p{L}/u.test(text) ? { text, noise: [...noise, line.slice(frame[0], frame[1] ?? 0)].filter(Boolean), frame } : { text: line, noise: [], frame: [] };
  }

  /** The words of a token that frames a message, or null if it is no such token. A path gives its file's name. */
  function framing(token) {
    if (!FRAMING.test(token)) return null;
    return token.replace(/(?::\d+|\(\d+\)).*|[[\]:]/g, "").replace(/^.*\/|\.[a-z]{1,3}$/g, "");
  }

  return { cleaned, framing };
})();
