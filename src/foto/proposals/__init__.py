"""From no keywords to a code book."""
