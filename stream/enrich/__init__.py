"""Web pages: fetching them safely, finding their text, and scoring it."""
