"""Shares of aspects and topics over time and between groups."""
