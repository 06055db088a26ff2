"""Adding an edited spreadsheet again. The fact-checks are invented."""

import pytest

from tests.commands import succeed

LION = "Harwick zoo has lost a lion and twelve of its keepers"
LINK = "https://courier.example/lion"


@pytest.fixture
def add(factchecks, tmp_path):
    def add(*rows, name="log.csv", **options):
        (tmp_path / name).write_text("\n".join(["Claim,Verdict,Link,Outlet,Checked by", *rows]))
        return factchecks.add(tmp_path / name, **options)

    return add


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{LION},True,,,Noor", f"{LION},False,,,Tom"),
        (f"{LION.replace('lion', 'loin')},True", f"{LION},False"),
        (f"{LION.replace('a lion', 'lion')},True", f"{LION},False,{LINK}"),
        (f"{LION},True", f"{LION},False,{LINK}"),
        (f"{LION},True,{LINK}x", f"{LION},False,{LINK}"),
        (f"{LION},True", f"{LION},False,,Courier"),
    ],
)
def test_an_edited_row_replaces_its_earlier_self(factchecks, add, before, after):
    for row in before, after, before, after:
        result = add("The dam has burst,False", row)
    assert (result.added, result.replaced, result.unchanged, result.withdrawn) == (0, 1, 1, 0)
    assert [(each.claim, each.rating) for each in factchecks][1:] == [(LION, "False")]
    assert add(after, name="copy.csv").unchanged == 1


@pytest.mark.parametrize(
    "change", [("Harwick", "Warwick"), ("twelve", "twenty"), ("twelve", "13"), ("lion", "tiger")]
)
def test_another_name_number_or_thing_is_kept_with_a_note(factchecks, add, change):
    add(f"{LION},True")
    [old] = factchecks
    [notice] = add(f"{LION.replace(*change)},False").notices
    assert (len(factchecks), notice.place.line) == (2, 2)
    assert notice.text.endswith(f"remove {old.id}")


def test_another_publishers_or_files_row_and_one_that_is_still_there_stay(factchecks, add):
    add(f"{LION},True,,Courier")
    assert add(f"{LION},False,,Herald").added == 1
    assert add(f"{LION},False,,Herald", f"{LION} too,False,,Herald").added == 1
    assert add(f"{LION},False,{LINK},Herald", name="other.csv").added == 1
    assert len(factchecks) == 4


@pytest.mark.usefixtures("own_library")
def test_a_missing_publisher_is_the_one_given_or_else_the_site(factchecks, add, tmp_path):
    add(f"{LION},True,{LINK}", "The dam has burst,False", "The mill is shut,False,,Herald")
    assert [each.publisher for each in factchecks] == ["courier.example", None, "Herald"]
    said = succeed("factchecks", "add", tmp_path / "log.csv", "--publisher", "Courier").stdout
    assert sorted(each.publisher for each in factchecks) == ["Courier", "Courier", "Herald"]
    assert "url from 'Link', publisher from 'Outlet'; ignored 'Checked by'" in said
