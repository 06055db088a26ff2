"""Every connection is to a server of the test's own. 127.0.0.1 plays the public internet, and
127.0.0.2 a private network. All other addresses are only put to the rule, never dialled."""

import asyncio
import gzip
import itertools
import socket
import time
from contextlib import closing
from io import BytesIO
from ipaddress import ip_network

import pytest
from aiohttp.abc import AbstractResolver
from hypothesis import given
from hypothesis import strategies as st

from rumourwatch.inference.errors import PageError
from rumourwatch.stream.enrich import fetcher
from rumourwatch.stream.enrich.addresses import may_reach
from tests.web import Site, redirect

PUBLIC = [ip_network("127.0.0.1/32")]
NOT_PUBLIC = [
    *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16"),
    *("172.16.0.0/12", "192.0.0.0/24", "192.168.0.0/16", "224.0.0.0/3"),
    *("::/127", "fc00::/7", "fe80::/10", "fec0::/10", "ff00::/8", "2002::/16"),
    *("::ffff:10.0.0.0/104", "::ffff:127.0.0.0/104", "64:ff9b::169.254.0.0/112", "::10.0.0.0/104"),
]


class Answers(AbstractResolver):
    """Gives each answer in turn, and then the last for ever."""

    def __init__(self, *answers):
        self._answers = itertools.chain(answers, itertools.repeat(answers[-1]))

    async def resolve(self, host, port=0, family=socket.AF_INET):
        common = {"hostname": host, "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
        return [common | {"host": address} for address in next(self._answers).split()]

    async def close(self):
        pass


def get(*addresses, resolver=None, also=PUBLIC):
    async def each():
        async with fetcher.Fetcher(also, resolver or Answers("127.0.0.2")) as client:
            return [await client.get(address) for address in addresses][-1]

    return asyncio.run(each())


@pytest.fixture
def private(site):
    with closing(Site({"/": "secret"}, "127.0.0.2", site.port)) as private:
        yield private
    assert private.requests == []


@given(st.sampled_from(NOT_PUBLIC).flatmap(lambda network: st.ip_addresses(network=network)))
def test_no_private_loopback_or_link_local_address_passes_the_rule(address):
    assert not may_reach(str(address))


@pytest.mark.parametrize("address", ["93.184.215.14", "2a02:ec80::1", "::ffff:93.184.215.14"])
def test_public_addresses_pass_the_rule(address):
    assert may_reach(address)


def test_by_default_loopback_is_refused(site):
    with pytest.raises(PageError, match="not public"):
        get(site.address, also=())
    assert site.requests == []


@pytest.mark.parametrize("host", ["127.0.0.2", "[::ffff:127.0.0.2]", "inside.test"])
def test_a_private_address_is_refused_directly_and_after_a_redirect(site, private, host):
    site.pages["/"] = redirect(target := f"http://{host}:{private.port}/")
    for address in target, site.address:
        with pytest.raises(PageError, match="not public"):
            get(address)


def test_a_name_that_changes_its_answer_is_refused(site, private):
    site.pages["/"], name = "fine", f"http://news.test:{site.port}/"
    resolver = Answers("127.0.0.1", "127.0.0.2")
    assert get(name, resolver=resolver).content == b"fine"
    with pytest.raises(PageError, match="not public"):
        get(name, resolver=resolver)


def test_of_a_names_addresses_only_the_public_is_dialled(site, private):
    site.pages["/"] = "fine"
    found = get(f"http://news.test:{site.port}/", resolver=Answers("127.0.0.2 127.0.0.1"))
    assert found.content == b"fine"


def test_redirects_are_followed_with_no_cookie_login_or_proxy(site, private, monkeypatch):
    monkeypatch.setenv("http_proxy", private.address)
    site.pages = {"/a": (301, {"Location": "b#top", "Set-Cookie": "a=1"}, b""), "/b": "fine"}
    found = get(f"http://me:secret@127.0.0.1:{site.port}/a")
    assert (str(found.url), found.content) == (f"{site.address}/b", b"fine")
    assert not any("Cookie" in sent or "Authorization" in sent for sent in site.headers)


def drip():
    while True:
        time.sleep(0.1)
        yield b"a"


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (redirect("/"), "redirects more than 5 times"),
        (redirect("file:///nothing"), "http or https"),
        (redirect("http://[broken"), "well-formed"),
        ((404, {}, b""), "answered 404"),
        ((200, {"Content-Type": "video/mp4"}, b"x"), "video/mp4, not a page"),
        ((200, {}, itertools.repeat(b"a" * 2**16)), r"over \d+ MB"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(2**25), 1)), r"over \d+ MB"),
        ((200, {}, drip()), "took over 2 s"),
    ],
    ids=["loop", "file", "broken", "gone", "video", "endless", "bomb", "slow"],
)
def test_a_page_past_a_limit_is_refused(site, monkeypatch, page, cause):
    monkeypatch.setattr(fetcher, "MAX_SECONDS", 2)
    site.pages["/"] = page
    with pytest.raises(PageError, match=cause):
        get(site.address)


def test_any_type_is_unpacked_into_a_file_with_its_final_address(site, tmp_path):
    headers = {"Content-Type": "application/ld+json; charset=utf-8", "Content-Encoding": "gzip"}
    site.pages = {"/a": redirect("/b"), "/b": (200, headers, gzip.compress(b"[]" * 2**19))}
    with (tmp_path / "feed").open("wb") as file:
        found = fetcher.fetch_bytes(f"{site.address}/a", file, fetcher.Limits(2**20, 30), PUBLIC)
    assert (str(found.url), *found[1:]) == (f"{site.address}/b", "application/ld+json", "utf-8")
    assert (tmp_path / "feed").read_bytes() == b"[]" * 2**19


@pytest.mark.parametrize(
    ("headers", "cause"),
    [
        ({"Content-Type": "video/mp4"}, "video/mp4, not a picture"),
        ({"Content-Type": "image/png", "Content-Length": str(2**21)}, "over 1 MB"),
    ],
)
def test_what_the_headers_rule_out_is_not_downloaded(site, headers, cause):
    site.pages["/"], content = (200, headers, drip()), BytesIO()
    limits = fetcher.Limits(2**20, 30, ["image/png"], "a picture")
    with pytest.raises(PageError, match=cause):
        fetcher.fetch_bytes(site.address, content, limits, PUBLIC)
    assert content.getvalue() == b""


def test_an_error_does_not_quote_the_query_string(site):
    site.pages["/feed"] = site.pages["/feed?key=secret"] = (200, {"Content-Length": "x"}, drip())
    address = f"{site.address}/feed?key=secret"
    with pytest.raises(PageError, match="/feed") as raised:
        fetcher.fetch_bytes(address, BytesIO(), fetcher.Limits(2**20, 30), PUBLIC)
    assert "secret" not in str(raised.value)
