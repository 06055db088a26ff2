"""Reading fact-checks: publishers' markup, feeds, JSON Lines and spreadsheets."""
