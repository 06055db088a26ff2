"""ClaimReview, feeds and Google's answers. All are invented."""

import gzip
import html
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rumourwatch.inference.errors import InputError
from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.stream.sources.files import documents
from tests.markup import DAM, PAGE, SCHOOL, WATER, data_feed, page, review, search_result

WANTED = FactCheck(
    claim=DAM, rating="False", url=PAGE, publisher="Averly Checks", date="2026-03-01"
)
SCHEMA, TEXT = "http://schema.org/", json.dumps(review())
REFERRING = [
    review(author={"@id": "#us"}, reviewRating={"@id": "#rating"}),
    {"@id": "#us", "@type": "NewsMediaOrganization", "name": "Averly Checks"},
    {"@id": "#rating", "alternateName": "False"},
]
EXPANDED = {
    "@type": [f"{SCHEMA}ClaimReview"],
    f"{SCHEMA}claimReviewed": [{"@value": DAM, "@language": "en"}],
    f"{SCHEMA}url": [{"@id": PAGE}],
    f"{SCHEMA}datePublished": [{"@value": "2026-03-01"}],
    "schema:author": ["Averly Checks"],
    "schema:reviewRating": [{"schema:alternateName": ["False"]}],
}
SAME = {
    "alone": review(),
    "list": [{"@type": "WebSite", "name": "Other"}, review()],
    "graph": {"@context": SCHEMA, "@graph": [review()]},
    "nested": {"@type": "WebPage", "mainEntity": {"@type": "Article", "review": [review()]}},
    "references": {"@graph": REFERRING},
    "flattened": REFERRING,
    "expanded": [EXPANDED],
    "no type": {key: value for key, value in review().items() if key[0] != "@"},
    "formatted": review(f"<p>The <b>Averly</b>&amp;nbsp;dam{DAM[14:]}</p>"),
    "claim as a node": review({"@type": "Claim", "text": DAM}),
    "claim as the item": review("", itemReviewed={"@type": "Claim", "text": DAM}),
    "rating's name": review(reviewRating={"name": "False", "ratingValue": 1}),
    "rating's value": review(reviewRating={"alternateName": "", "ratingValue": "False"}),
    "rating as text": review(reviewRating="False"),
    "writer": review(author={"@type": "Person", "name": "N"}, publisher={"name": "Averly Checks"}),
    "relative": review(
        url="/dam", author={"name": "Averly Checks", "url": "https://checks.example"}
    ),
    "url of the page": review(url=None, mainEntityOfPage={"@id": f"{PAGE}#webpage"}),
    "feed": data_feed(None, review()),
    "feed item": data_feed(review())["dataFeedElement"][0],
    "markup tool": {
        "pageUrl": PAGE,
        "publishDate": "2026-03-01",
        "claimReviewAuthor": {"name": "Averly Checks"},
        "claimReviewMarkups": [{"claimReviewed": DAM, "rating": {"textualRating": "False"}}],
    },
}


@pytest.mark.parametrize("shape", SAME)
def test_every_shape_of_one_review_gives_the_same_fact_check(read, shape):
    value = SAME[shape]
    for text in json.dumps(value), json.dumps(value, indent=2), json.dumps(value) + "\n":
        result = read(text)
        assert (result.found, result.rejects) == ([WANTED], [])
    assert shape == "markup tool" or read(page(value)).found == [WANTED]


@pytest.mark.parametrize(
    "script",
    [
        TEXT.replace("has burst", "has\r\n\tburst"),
        TEXT.replace('"False"}', '"False",},'),
        f"//<![CDATA[\n{TEXT}\n//]]>",
        f"<!-- {TEXT} -->",
        f"{TEXT};",
        html.escape(TEXT),
    ],
)
def test_a_templates_slips_are_mended(read, script):
    assert read(page("{broken, and about something else", script)).found == [WANTED]


def test_quotation_marks_are_mended_only_if_no_word_is_lost(read):
    def quoting(claim):
        return read(page(TEXT.replace(DAM, claim), review(WATER)))

    assert quoting('The mayor said "run" today').claims == ['The mayor said "run" today', WATER]
    result = quoting('Mayor: "it burst", he said, "run": now')
    assert (result.claims, len(result.rejects)) == ([WATER], 1)
    assert "not JSON" in read(page(TEXT[: TEXT.index("burst")])).rejects[0]


def test_a_line_break_inside_a_json_files_text_is_a_space(read):
    assert read(json.dumps(review(), indent=1).replace("has burst", "has\nburst")).found == [WANTED]


def test_a_page_fills_in_what_its_markup_lacks(read):
    head = f"""<link rel=canonical href="{PAGE}"><meta property="og:title" content="No flood">
        <meta property="og:site_name" content="Averly Checks">"""
    own = review(url="/dam", author={"@type": "Person", "name": "Noor"})
    [found] = read(page(own, head=head).replace("<html>", '<html lang="en-GB">')).found
    assert found == WANTED.model_copy(update={"title": "No flood", "language": "en"})
    assert [each.title for each in read(page(own, review(WATER), head=head)).found] == [None] * 2


@pytest.mark.parametrize("url", ["https://checks.example/", "./dam", "#claim"])
def test_a_pages_own_address_replaces_a_home_page_or_a_relative_one(read, url):
    text = page(review(url=url), head=f'<link rel=canonical href="{PAGE}">')
    assert read(f"Warning: deprecated {text}", "a.html").found[0].id == WANTED.id


def test_microdata_is_read_without_the_claimants_fields(read):
    body = f"""<div itemscope itemtype="{SCHEMA}ClaimReview">
        <p itemprop="itemReviewed" itemscope><meta itemprop="datePublished" content="2020-01-01">
        <a itemprop="url" href="https://social.example/1">post</a></p>
        <section><q itemprop="claimReviewed">{DAM}</q></section>
        <time itemprop="datePublished" datetime="2026-03-01">Sunday</time>
        <a itemprop="url" href="{PAGE}">More</a>
        <p itemprop="author" itemscope><b itemprop="name">Averly Checks</b></p>
        <p itemprop="reviewRating" itemscope><b itemprop="alternateName">False</b></p></div>"""
    assert read(page(body=body)).found == [WANTED]


def test_a_pages_own_encoding_is_obeyed(read):
    script = json.dumps(review("La presa se rompió"), ensure_ascii=False)
    assert read(page(script, head="<meta charset=latin1>").encode("latin1")).claims == [
        "La presa se rompió"
    ]


def test_a_number_is_kept_and_not_classified_and_brackets_stay_text(read):
    [found] = read(
        review("Pay < 5 & tax > 3", reviewRating={"ratingValue": 4, "bestRating": 6})
    ).found
    assert (found.claim, found.rating, found.finding) == ("Pay < 5 & tax > 3", "4/6", "unknown")


def test_googles_answers_give_a_fact_check_for_each_review(read):
    twice = search_result()
    twice["claimReview"].append({"publisher": {"site": "b.example"}, "url": "https://b.example/1"})
    for answer in {"claims": [twice]}, twice, {"results": [{"claim": twice}]}:
        first, second = read(answer).found
        assert first == WANTED.model_copy(update={"language": "en"})
        assert (second.claim, second.publisher) == (DAM, "b.example")
    assert not any(vars(read({})).values())


def test_a_feed_is_read_an_item_at_a_time(read, monkeypatch):
    monkeypatch.setattr(documents, "MAX_PAYLOAD_BYTES", 200_000)
    feed = json.dumps(data_feed(*(review(f"{DAM} {n}") for n in range(1500))))
    assert len(feed) > 400_000
    assert len(read(gzip.compress(feed.encode()), "data.json.gz").found) == 1500
    result = read(feed[: len(feed) // 2])
    assert f"nothing is read from record {len(result.found) + 1} on" in result.rejects[0]


def test_a_bad_record_costs_only_itself_and_is_placed(read):
    bad = [review(""), review(url="javascript:alert(1)")]
    result = read(data_feed(review(), *bad, review(WATER)))
    assert result.claims == [DAM, WATER]
    assert [reject[:30] for reject in result.rejects] == [
        "file: record 2: it has no clai",
        "file: record 3: url: 'javascri",
    ]
    lines = ['{"claim": "cut', json.dumps({"Claim": SCHOOL}), "[1]", "{}", '{"text": "A post"}']
    result = read("\n".join([*lines, TEXT]))
    assert result.claims == [SCHOOL, DAM]
    assert [reject[:7] for reject in result.rejects] == ["file:1:", "file:3:", "file:4:", "file:5:"]


def test_a_date_or_link_that_cannot_be_read_is_left_out_with_a_notice(read):
    result = read(review(url="/dam", datePublished="last week"))
    assert [(each.url, each.date) for each in result.found] == [(None, None)]
    assert ["'/dam'" in result.notices[0], "'last week'" in result.notices[1]] == [True, True]


def test_a_page_with_no_review_says_so(read):
    with pytest.raises(InputError, match="file has no ClaimReview markup"):
        read(page({"@type": "Article"}))


KEYS = """@id @type @graph claimReviewed claimReview claimReviewMarkups claim claims reviewRating
    author url name text inLanguage mainEntityOfPage datePublished finding date id publisher"""
VALUES = st.recursive(
    st.sampled_from([None, True, 1.5, 7, "", "ClaimReview", DAM, PAGE, "/a", "http://[", "#x"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=12,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=5), st.booleans())
def test_any_value_in_any_place_spares_the_next_record(read, fields, in_review):
    value = (review() if in_review else {}) | fields
    assert read([value, review(WATER)]).claims.count(WATER) == 1
    assert WATER in read(page(value, review(WATER))).claims
