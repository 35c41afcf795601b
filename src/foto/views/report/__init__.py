"""The report, for someone who will never run foto."""
