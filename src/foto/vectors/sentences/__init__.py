"""Sentence vectors from a pretrained encoder."""
