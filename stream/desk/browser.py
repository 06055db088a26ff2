"""Opening a link that holds a secret in the user's browser."""

import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

_PAGE = """<!doctype html>
<html lang="en-GB">
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url={link}">
<title>Rumourwatch</title>
<p><a href="{link}">Open the desk</a></p>
"""


@contextmanager
def opened_in_browser(link: str) -> Iterator[None]:
    """Open a private file that leads to the link, since anybody can read a command line."""
    with TemporaryDirectory(prefix="rumourwatch-") as folder:
        page = Path(folder, "desk.html")
        page.write_text(_PAGE.format(link=escape(link)), "utf-8")
        with suppress(webbrowser.Error):
            browser = webbrowser.get()
            # These would take over the terminal.
            if type(browser) not in (webbrowser.GenericBrowser, webbrowser.Elinks):
                threading.Thread(target=browser.open, args=[page.as_uri()], daemon=True).start()
        yield
