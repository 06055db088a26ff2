import pytest

from rumourwatch.inference.factchecks.differences import difference
from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.factchecks.pairs import CheckedClaim
from rumourwatch.inference.factchecks.wording import Wording, language_of


def differs(claim, text):
    return difference(Wording(text, language_of(text, None)), CheckedClaim(FactCheck(claim=claim)))


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        ("The ferry had 7,000 passengers", "The ferry had 7k passengers"),
        ("The ferry had 1.5 million passengers", "The ferry had 1,500,000 passengers"),
        ("Twenty-one ferries sank", "21 ferries sank"),
        ("More than 100 ferries sank", "108 ferries sank"),
        ("A ferry sank in Texas", "A ferry sank in Houston"),
        ("A ferry sank in the U.S.", "A ferry sank in the United States"),
        ("A ferry sank in Germany", "Un ferri se ha hundido en Alemania esta mañana"),
        ("Ferries sank in June in Spain", "Ferries sank"),
        ("COVID-19 vaccines sink 5G ferries", "Covid vaccines sink 40 ferries"),
        ("Ferries sank", "12 ferries sank in June in Spain"),
        ("Captain Nikita Brandt sank a ferry", "Captain Nakita Brandt sank a ferry"),
    ],
)
def test_another_spelling_a_part_of_a_place_or_a_missing_detail_is_no_difference(claim, text):
    assert differs(claim, text) is None


@pytest.mark.parametrize(
    ("claim", "text", "said"),
    [
        ("The ferry cost $2 million", "The ferry cost $2 billion", "2 billion, not 2 million"),
        ("The ferry sails on Monday", "The ferry sails on Friday", "Friday, not Monday"),
        ("A ferry sank in Austria", "A ferry sank in Australia", "Australia, not Austria"),
        ("12 ferries sank at the docks", "Ferries sank at the docks", "no mention of 12"),
        ("P-700 tablets kill", "P-500 tablets kill", "500, not 700"),
        ("A ferry sank in Iran", "A ferry sank in Iraq", "Iraq, not Iran"),
        (
            "North Dakota bans ferries",
            "South Dakota bans ferries",
            "South Dakota, not North Dakota",
        ),
        (
            "A ferry sank in London",
            "Un ferri se ha hundido en Lisboa esta mañana",
            "Lisboa, not London",
        ),
    ],
)
def test_the_difference_is_named(claim, text, said):
    assert differs(claim, text) == said
