"""Statistics on a result, with no drawing: audits, shares over time and between groups, the papers' measures."""
