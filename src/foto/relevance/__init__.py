"""How relevant each text is to an aspect. `protocol` says what a learner must offer."""
