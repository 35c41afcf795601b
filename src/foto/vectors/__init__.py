"""Stage 3: vectors that carry meaning."""
