"""A saved analysis: its folder, its files, and the migrations from earlier formats."""
