"""Where posts come from: saved files, public corpora and the platforms' live feeds."""
