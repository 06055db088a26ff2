"""The public corpora, whose threads are spread over many files."""
