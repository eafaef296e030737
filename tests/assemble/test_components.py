from itertools import permutations

import pytest

from pullbook.assemble.components import components_of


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
        ("Support x[index] and [brackets]", ()),
        (None, ()),
    ],
)
def test_components_come_from_leading_tags_and_scopes(title, components):
    assert components_of([title]) == [components]


@pytest.mark.parametrize(
    "tag",
    ["Dev", "Main", "release/2.4", "v2.1", "WIP", "Do not merge", "skip ci", "ci skip", "1/N", "split 2/4",
     "Reland", "Cherry-Pick Main", "BugFix", "HOT FIX", "docs", "PROJ-614", "#12", "🤖", "<b>"],
)  # fmt: skip
def test_branch_process_and_kind_tags_are_not_components(tag):
    assert components_of([f"[{tag}] Add a cache", f"fix({tag}): Add a cache"]) == [(), ()]


def test_spellings_fold_to_the_commonest_whatever_the_order():
    titles = ["[pytorch] a", "[PyTorch] b", "[pytorch] c", "[CUDA Graph] d", "[cuda_graph] e"]
    expected = dict(zip(titles, [("pytorch",)] * 3 + [("CUDA Graph",)] * 2, strict=True))
    for order in permutations(titles):
        assert dict(zip(order, components_of(order), strict=True)) == expected
