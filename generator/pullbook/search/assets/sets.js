// Sets of documents, a bit for each. A first search runs on cold code, where a loop over every document is slow.
pullbook.sets ??= (() => {
  const empty = (size) => new Int32Array((size >> 5) + 1);

  /** The documents before `end`. */
  function below(size, end) {
    const set = empty(size).fill(-1, 0, end >> 5);
    set[end >> 5] = ~(-1 << (end & 31));
    return set;
  }

  /** Add a document for each of the 16 `bits` that is set, counting from `first`. */
  function add(set, first, bits = 1) {
    const word = first >> 5;
    const shift = first & 31;
    set[word] |= bits << shift;
    if (shift > 16) set[word + 1] |= bits >>> (32 - shift);
  }

  const has = (set, number) => Boolean((set[number >> 5] >>> (number & 31)) & 1);

  function of(size, numbers) {
    const set = empty(size);
    for (const number of numbers) add(set, number);
    return set;
  }

  /** The documents of the runs that start and stop at `edges`. */
  function ofRuns(size, edges) {
    const set = empty(size);
    for (let at = 0; at < edges.length; at += 2) {
      for (let number = edges[at]; number < edges[at + 1]; number++) add(set, number);
    }
    return set;
  }

  // Plain loops, since a typed array's `map` is several times slower.

  function either(a, b) {
    const set = a.slice();
    for (let at = 0; at < set.length; at++) set[at] |= b[at];
    return set;
  }

  function both(a, b) {
    const set = a.slice();
    for (let at = 0; at < set.length; at++) set[at] &= b[at];
    return set;
  }

  function without(a, b) {
    const set = a.slice();
    for (let at = 0; at < set.length; at++) set[at] &= ~b[at];
    return set;
  }

  function overlap(a, b) {
    for (let at = 0; at < a.length; at++) if (a[at] & b[at]) return true;
    return false;
  }

  function count(set) {
    let total = 0;
    for (let at = 0; at < set.length; at++) for (let word = set[at]; word; word &= word - 1) total++;
    return total;
  }

  /** From the highest number down. */
  function* members(set) {
    for (let at = set.length - 1; at >= 0; at--) {
      for (let word = set[at]; word; ) {
        const bit = 31 - Math.clz32(word);
        yield at * 32 + bit;
        word ^= 1 << bit;
      }
    }
  }

  return { empty, below, add, has, of, ofRuns, either, both, without, overlap, count, members };
})();
