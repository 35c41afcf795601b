"""The cosine that an encoder gives a word and a text about it.

That scale belongs to the encoder, not to the corpus, so it is measured on a few fixed pairs. No text holds its word.
"""

from collections.abc import Callable, Sequence

import numpy as np

PAIRS = {
    "physician": "I have been waiting three weeks to see a doctor.",
    "automobile": "My car will not start in the morning.",
    "footwear": "These shoes fell apart after a month.",
    "precipitation": "Is it going to rain tomorrow?",
    "salary": "My employer has not paid my wages yet.",
    "cinema": "That was the best movie I have seen this year.",
    "malware": "I think my laptop has a virus.",
    "aviation": "The flight was delayed and the plane was full.",
    "canine": "Our dog barks whenever we leave.",
    "beverage": "They brought the drinks but forgot my tea.",
    "ballot": "Where do I vote in the election?",
    "lodging": "The hotel room was small but clean.",
    "tuition": "How much are the university's fees?",
    "melody": "Play that song again, I love the tune.",
    "burglary": "Someone broke into our house last night.",
    "insomnia": "I lie awake all night and cannot sleep.",
}


def related_cosine(encode: Callable[[Sequence[str]], np.ndarray]) -> float:
    words, texts = np.split(encode([*PAIRS, *PAIRS.values()]).astype(np.float32), 2)
    return float((words * texts).sum(axis=1).mean())
