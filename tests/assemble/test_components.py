from itertools import permutations

import pytest

from pullbook.assemble.catalog import assemble
from pullbook.assemble.components import components_of
from pullbook.model import Reading
from pullbook.settings import Settings
from tests.support import record


def of_titles(titles):
    return components_of([record(title=title) for title in titles])


@pytest.mark.parametrize(
    ("title", "components"),
    [
        ("[PyTorch] Add a cache", ("PyTorch",)),
        ("[PyTorch|common] Add a cache", ("PyTorch", "common")),
        ("[C++/JAX] [ Fused Attn ] Add a cache", ("C++", "JAX", "Fused Attn")),
        ("[Dev](Reapply) fix(nn, optim)!: Add a cache", ("nn", "optim")),
        ("group/app!12 - [MoE] feat(moe): Add a cache", ("MoE",)),
        ("cp: `[c10d] Add a cache (12)` into `r1`", ("c10d",)),
        ("[GPT-2][torch.compile] Add a cache", ("GPT-2", "torch.compile")),
        ("libnet: Add a cache", ("libnet",)),
        ("NET/TCP/API/SOCKET: Add a cache", ("NET", "TCP", "API")),
        ("tcp,udp: Add a cache", ("tcp", "udp")),
        ("providers/tcp: Add a cache", ("tcp",)),
        ("setup.py: Add a cache", ()),
        ("WIP: docs: Add a cache", ()),
        ("https://example.com is down", ()),
        ("Loader - Add a cache", ()),
        ("Support x[index] and [brackets]", ()),
        (None, ()),
    ],
)
def test_components_come_from_leading_tags_scopes_and_prefixes(title, components):
    assert of_titles([title]) == [components]


@pytest.mark.parametrize(
    "tag",
    ["Dev", "Main", "release/2.4", "v2.1", "WIP", "Do not merge", "skip ci", "ci skip", "1/N", "split 2/4",
     "Reland", "Cherry-Pick Main", "BugFix", "HOT FIX", "docs", "PROJ-614", "#12", "🤖", "<b>"],
)  # fmt: skip
def test_branch_process_and_kind_tags_are_not_components(tag):
    assert of_titles([f"[{tag}] Add a cache", f"fix({tag}): Add a cache"]) == [(), ()]


def test_spellings_fold_to_the_commonest_whatever_the_order():
    titles = ["[pytorch] a", "[PyTorch] b", "[pytorch] c", "[CUDA Graph] d", "[cuda_graph] e"]
    expected = dict(zip(titles, [("pytorch",)] * 3 + [("CUDA Graph",)] * 2, strict=True))
    for order in permutations(titles):
        assert dict(zip(order, of_titles(order), strict=True)) == expected


def test_a_merge_takes_the_three_that_its_commits_name_most_unless_its_title_has_one():
    commits = ("a1: One", "b2: Two", "tcp: Three\n\nudp: no subject", "c3: Four", "tcp: Five")
    merges = [record(title=title, commit_messages=commits) for title in ("Timeouts", "dns: Timeouts")]
    assert components_of(merges) == [("tcp", "a1", "b2"), ("dns",)]


@pytest.mark.parametrize(
    ("files", "components"),
    [
        ("src/app/net/tcp/socket.py tests/net/test_socket.py docs/net/index.md", ("net",)),
        ("src/app/main.py README.md", ()),
        ("a/1.c b/1.c c/1.c d/1.c d/2.c", ("d", "a", "b")),
        ("<b>/1.c", ()),
    ],
)
def test_otherwise_components_are_the_folders_of_the_source(files, components):
    assert components_of([record(files=tuple(files.split()))]) == [components]


def test_a_folder_that_most_changes_touch_gives_way_to_those_inside_it():
    paths = ["engine/core/net/a.py", "engine/core/disk/a.py"] * 10 + ["engine/ui/a.py", "tools/a.py"]
    found = components_of([record(files=(path,)) for path in paths])
    assert set(found) == {("net",), ("disk",), ("ui",), ("tools",)}


def test_a_folder_is_spelled_as_titles_spell_it():
    records = [record(title="[JAX] Add a cache"), *[record(files=("jax/cache.py",))] * 2]
    assert components_of(records) == [("JAX",)] * 3


def test_another_repository_of_the_project_changes_no_spelling():
    records = [record(repo="octo/lib", number=number, title="[jax] Add a cache") for number in (1, 2)]
    readings = [Reading(path="pulls.json", records=(*records, record(title="[JAX] Add a cache")))]
    catalog = assemble(
        readings, [], Settings(projects=[{"name": "Octo", "repos": ["octo/app", "octo/lib"]}]), (), None
    )
    assert len(catalog.projects) == 1
    found = {entry.facts.repo: entry.components for entry in catalog.entries.values()}
    assert found == {"octo/app": ("JAX",), "octo/lib": ("jax",)}
