"""Recognising a picture that has been recompressed, resized or cropped, from a fingerprint."""
