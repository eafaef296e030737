import random

import pytest

from pullbook.search.words import terms
from tests.search.support import bare_site, made_up_catalog

CASES = {
    "Fix the cache.": "fix the cache",
    "backward_dw()": "backward dw backwarddw",
    "GroupedLinear": "grouped linear groupedlinear",
    "NVTE_CUDA_ARCHS": "nvte cuda archs nvtecudaarchs cudaarchs",
    "--qad-train-target=1": "qad train target qadtraintarget traintarget 1",
    "CUDAGraph on GPUs": "cuda graph cudagraph on gpus",
    "Float8Tensor fp8": "float8 tensor float8tensor fp8",
    "torch.nn.__init__": "torch nn init",
    "v2.10.1, #2376.": "v 2.10.1 v2.10.1 2376",
    "Café Straße Łódź İz": "cafe strasse lodz iz",
    "cafe\u0301 ＦＰ８ ﬁle": "cafe fp8 file",
    "ΟΔΟΣ οδός Ошибка": "οδοσ ошибка",
    "हिन्दी में, ที่นี่ كَتَبَ": "हनद म ทน كتب",
    "修复NCCL内存泄漏": "修复 复 nccl 内存 存泄 泄漏 漏",
    "ﾊﾞｸﾞ・データ": "バグ グ デー ータ タ",
    "𠮷野 메모리": "𠮷野 野 메모 모리 리",
    "🚀 -- _ ...": "",
    "x" * 60: "x" * 48,
    "aB" * 70: "ab" * 24,
}
BROWSER_TERMS = """texts => texts.map(text => {
    const { occurrences, fold } = pullbook.words;
    return [...occurrences(fold(text))].map(({ term }) => term);
})"""


@pytest.mark.parametrize("text", CASES)
def test_text_is_split_into_the_terms_that_find_it(text):
    assert terms(text) == set(CASES[text].split())


def test_the_browser_splits_text_as_the_build_does(visit, tmp_path):
    chance = random.Random(1)
    characters = sorted(set("".join(CASES)))
    texts = [*CASES, *("".join(chance.choices(characters + list("aAvV1._-") * 9, k=12)) for _ in range(500))]
    page = visit(bare_site(tmp_path, made_up_catalog(1)))
    page.get_by_text("1 entry").wait_for()

    found = page.evaluate(BROWSER_TERMS, texts)

    assert dict(zip(texts, map(set, found), strict=True)) == {text: terms(text) for text in texts}
