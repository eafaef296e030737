// Split text into the terms that find it. search/words.py does the same, and a test holds them together.
pullbook.words ??= (() => {
  const LONGEST_TERM = 48;
  const LONGEST_IDENTIFIER = 120;
  const ACCENT = /(?=\p{M})[\u0300-\u1fff]/gu;
  const PLAIN_LETTERS = {
    ß: "ss",
    æ: "ae",
    Æ: "AE",
    œ: "oe",
    Œ: "OE",
    ø: "o",
    Ø: "O",
    ł: "l",
    Ł: "L",
    đ: "d",
    Đ: "D",
    ı: "i",
  };
  const SPECIAL_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");
  // Kana, Han and Hangul: 修复内存泄漏
  const UNSPACED = /[\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\u{20000}-\u{323af}]+/gu;
  // NVTE_CUDA_ARCHS, qad-train-target, v2.10.1
  const WORD = /[\p{L}\p{N}]+(?:(?:[-_]+|(?<=[0-9])\.(?=[0-9]))[\p{L}\p{N}]+)*/gu;
  // backward|dw, Grouped|Linear, CUDA|Graph (but GPUs), v|2.10
  const JOINT = /[-_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[vV])(?=[0-9]+\.[0-9])/;
  // From one of these endings to its other number: fixes, libraries, library, caches, aliases
  /** @type {[RegExp, string][]} */
  const PLURALS = [
    [/(?<=.(?:ss|x|sh|(?<!ca)ch))es$/, ""],
    [/(?<=..)ies$/, "y"],
    [/(?<=.[^aeou])y$/, "ies"],
    [/(?<=.[^s])s$/, ""],
    [/(?<=.[^s][sz])es$/, ""],
  ];

  /** Drop accents and typographic variants. Case stays, since it shows where an identifier's parts meet. */
  function fold(text) {
    const bare = text.normalize("NFKD").replace(ACCENT, "");
    return bare.normalize("NFC").replace(SPECIAL_LETTER, (letter) => PLAIN_LETTERS[letter]);
  }

  const lower = (text) => text.toLowerCase().replaceAll("ς", "σ");
  const clip = (term) => (term.length > LONGEST_TERM ? [...term].slice(0, LONGEST_TERM).join("") : term);

  /** Folded text's words, and its runs of scripts that put no spaces between words, as regex matches. */
  function split(folded) {
    const spaced = folded.replace(UNSPACED, (run) => " ".repeat(run.length));
    return { words: [...spaced.matchAll(WORD)], runs: [...folded.matchAll(UNSPACED)] };
  }

  /** Each character of a run with the next one, and the last by itself. */
  const pairs = (run) => [...run].map((character, place, all) => character + (all[place + 1] ?? ""));

  /** Every term of folded text, with the place where it starts. */
  function* occurrences(folded) {
    const { words, runs } = split(folded);
    for (const word of words) yield* wordOccurrences(word[0], word.index);
    for (let { 0: run, index: start } of runs) {
      for (const term of pairs(run)) {
        yield { term, start };
        start += [...term][0].length;
      }
    }
  }

  function* wordOccurrences(word, offset) {
    const written = word.split(JOINT);
    const parts = written.map(lower);
    if ([...word].length > LONGEST_IDENTIFIER) return yield { term: clip(parts.join("")), start: offset };
    let at = 0;
    for (const [place, part] of written.entries()) {
      at = word.indexOf(part, at);
      yield { term: clip(parts[place]), start: offset + at };
      if (place + 1 < parts.length) yield { term: clip(parts.slice(place).join("")), start: offset + at };
      at += part.length;
    }
  }

  /** The smallest parts of folded text in order, each with its place. An unspaced character is a part. */
  function parts(folded) {
    const { words, runs } = split(folded);
    const found = [];
    for (const { 0: text, index } of [...words, ...runs].sort((a, b) => a.index - b.index)) {
      let at = 0;
      for (const written of text.search(UNSPACED) ? text.split(JOINT) : text) {
        at = text.indexOf(written, at) + written.length;
        found.push({ part: lower(written), start: index + at - written.length, end: index + at });
      }
    }
    return found;
  }

  /** The [start, end] of each stretch of whole parts that spells these letters. */
  function phraseSpans(folded, letters) {
    // Most texts lack even the letters, which is much quicker to see.
    if (
      !lower(folded)
        .replace(/[^\p{L}\p{N}]/gu, "")
        .includes(letters.replaceAll(".", ""))
    )
      return [];
    const all = parts(folded);
    return all.flatMap(({ start }, first) => {
      let [done, next] = [0, first];
      while (all[next] && letters.startsWith(all[next].part, done)) done += all[next++].part.length;
      return done === letters.length ? [[start, all[next - 1].end]] : [];
    });
  }

  /** What a word's singular or plural may be, where that is more than an `s` added. The likeliest is first. */
  const otherNumbers = (word) =>
    PLURALS.filter(([ending]) => ending.test(word)).map(([ending, other]) => word.replace(ending, other));

  /** The terms that a typed word finds: those that it `starts`, and some `whole` words. Its plural finds the same. */
  function pattern(word) {
    const [other, ...rest] = otherNumbers(word);
    if (!other) return { starts: [word] };
    // The `op` of `ops` and the `nvl` of `nvls` start too many other words.
    const isStem = other.length > 2 && /[aeiouy]/.test(other);
    return isStem ? { starts: [word, other], whole: rest } : { starts: [word], whole: [other, ...rest] };
  }

  /** The pattern of a word that is no start of another. */
  const wholeWord = (word) => ({
    whole: [word, ...otherNumbers(word), ...(word.length > 1 ? [`${word}s`] : [])],
  });

  /** A filter's value as the index spells it. */
  const fieldValue = (value) => lower(fold(value)).trim().replace(/\s+/g, " ");

  return {
    fold,
    lower,
    clip,
    split,
    pairs,
    occurrences,
    parts,
    phraseSpans,
    otherNumbers,
    pattern,
    wholeWord,
    fieldValue,
  };
})();
