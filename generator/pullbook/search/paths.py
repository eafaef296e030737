"""Which entries changed each path of a repository, cut into shards. assets/paths.js reads them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate
from operator import sub

from pullbook.model import Entry

SHARD_BYTES = 40_000
_NUMBER_BYTES = 3


def path_shards(entries: Mapping[int, Entry]) -> Iterator[tuple[list[str], list[list[int]]]]:
    """Yield runs of the sorted paths, with each path's entries as the gaps between their numbers."""
    changers: defaultdict[str, list[int]] = defaultdict(list)
    for number, entry in entries.items():
        for path in entry.facts.files or ():
            changers[path].append(number)
    paths = sorted(changers)
    numbers = [changers[path] for path in paths]
    sizes = (len(path) + _NUMBER_BYTES * len(changers[path]) for path in paths)
    offsets = list(accumulate(sizes, initial=0))
    start = 0
    while start < len(paths):
        end = max(start + 1, bisect_right(offsets, offsets[start] + SHARD_BYTES, start) - 1)
        yield paths[start:end], [list(map(sub, each, [0, *each])) for each in numbers[start:end]]
        start = end
