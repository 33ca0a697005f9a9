import pytest
from hypothesis import given
from hypothesis import strategies as st

from taintcrawl.checking.changes import diffs

lines = st.lists(st.lists(st.sampled_from("abcd"), max_size=3).map(" ".join), max_size=4).map("\n".join)


@pytest.mark.parametrize("most_comparisons", [0, 10**6])
@given(old=lines, new=lines)
def test_a_short_diff_holds_both_texts(most_comparisons, old, new):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(diffs, "_MOST_COMPARISONS", most_comparisons)
        pieces = [piece for passage in diffs.compare_texts(old, new) for piece in passage]
    if not pieces:
        assert old.split() == new.split()
        return
    for text, other in [(old, "added"), (new, "removed")]:
        assert " ".join(piece.text for piece in pieces if piece.change != other).split() == text.split()


def test_distant_changes_are_separate_passages():
    middle = " ".join(map(str, range(100)))
    first, second = diffs.compare_texts(f"a {middle} b", f"x {middle} y")
    assert [piece.text for piece in first[:2]] == ["a", "x"]
    assert second[0].text == " ".join(map(str, range(88, 100)))
