"""Invented fact-checks, as publishers mark them up. No publisher or claim here is real."""

import json

DAM = "The Averly dam has burst and flooded the town"
WATER = "Tap water in Port Averly is poisoned with arsenic"
SCHOOL = "Every school in the county will close until Easter"
PAGE = "https://checks.example/dam"


def review(claim=DAM, rating="False", url=PAGE, **more):
    return {
        "@context": "https://schema.org",
        "@type": "ClaimReview",
        "url": url,
        "claimReviewed": claim,
        "datePublished": "2026-03-01",
        "author": {"@type": "Organization", "name": "Averly Checks"},
        "reviewRating": {"@type": "Rating", "ratingValue": 1, "alternateName": rating},
    } | more


def page(*scripts, head="", body=""):
    """Make a page. A script is a JSON value, or else its text."""
    texts = (each if isinstance(each, str) else json.dumps(each) for each in scripts)
    markup = "".join(f'<script type="application/ld+json">{text}</script>' for text in texts)
    return f"<!doctype html><html><head>{head}{markup}</head><body>{body}</body></html>"


def data_feed(*reviews):
    items = [{"@type": "DataFeedItem", "item": each and [each]} for each in reviews]
    return {"@context": "http://schema.org", "@type": "DataFeed", "dataFeedElement": items}


def search_result(claim=DAM, url=PAGE):
    own = {"publisher": {"name": "Averly Checks", "site": "checks.example"}, "url": url}
    own |= {"reviewDate": "2026-03-01T09:00:00Z", "textualRating": "False", "languageCode": "en"}
    return {"text": claim, "claimDate": "2026-02-01T00:00:00Z", "claimReview": [own]}
