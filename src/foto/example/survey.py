"""A made-up survey of an invented shop's customers: model-written remarks, joined at random, with planted effects.

Late deliveries surge in November and December, and cost most. Customers of the app, which is new in July, complain
of prices four times as often as the others, all the time.
"""

import numpy as np
import pandas as pd

ANSWERS = 1800
# For each subject: the share who complain and what that costs, the same for praise, and their remarks.
SUBJECTS = [
    (
        (0.11, -3.0, 0.14, 0.8),
        "the delivery was a week late|my parcel never turned up|the courier left the box out in the rain|delivery took "
        "far longer than promised|I waited in all day and no courier came|the parcel went to the wrong address|"
        "delivery was delayed twice without a word|the tracking said my parcel had arrived when it had not",
        "delivery was very quick|the parcel came a day early|the courier was friendly and on time|next-day delivery "
        "worked perfectly|my parcel arrived safely and well packed|I liked being able to choose a delivery slot",
    ),
    (
        (0.07, -2.6, 0.03, 0.9),
        "I am still waiting for my refund|getting my money back took five weeks|the refund was less than I had paid|"
        "they refused a refund for a faulty lamp|I had to chase the refund three times|returning it for a refund was "
        "a nightmare",
        "the refund came through in two days|I got my money back without any fuss|the refund was quick and easy",
    ),
    (
        (0.08, -2.0, 0.16, 1.2),
        "the staff on the phone were rude|customer service never answered my emails|the adviser could not have cared "
        "less|I was on hold to customer service for an hour|the staff passed me from one person to the next",
        "the staff were kind and patient|customer service sorted it out at once|the adviser really knew her products|"
        "lovely helpful staff|customer service rang me back within minutes|the staff went out of their way to help",
    ),
    (
        (0.08, -0.7, 0.1, 0.6),
        "prices have gone up too much|it is too expensive for what you get|the same chair is cheaper elsewhere|the "
        "price jumped at the checkout|everything feels overpriced now",
        "the prices are hard to beat|great value for money|good prices in the sale|a fair price for such a solid table",
    ),
    (
        (0.07, -1.8, 0.2, 1.1),
        "the shelf broke within a month|the quality is poor and flimsy|the fabric frayed after one wash|two of the "
        "mugs were faulty|the quality is nothing like the photos",
        "the quality is excellent|the sofa is sturdy and beautifully made|top quality, as always|the towels are "
        "thick and well made|I am delighted with the quality of the rug",
    ),
    (
        (0.06, -0.9, 0.06, 0.4),
        "the website kept logging me out|the search on the website is useless|the website froze while I was paying|"
        "the website is painfully slow on my phone",
        "the website is easy to use|ordering on the website took a minute|the website has clear photos and sizes",
    ),
    (
        (0.06, -0.4, 0.0, 0.0),
        "there is far too much plastic packaging|so much cardboard for one small item|none of the packaging can be "
        "recycled|please use less bubble wrap",
        "",
    ),
]
PLAIN = "it was fine|all good, thanks|about what I expected|I shop here now and then|I may order again in the spring"


def make_survey() -> pd.DataFrame:
    rng = np.random.RandomState(0)  # its stream is the same in every version of NumPy
    dates = pd.Timestamp("2025-01-01") + pd.to_timedelta(np.sort(rng.randint(365, size=ANSWERS)), "D")
    app = (dates.month >= 7) & (rng.rand(ANSWERS) < 0.6)
    ages = rng.choice(["18-34", "35-54", "55+"], ANSWERS, p=[0.2, 0.4, 0.4])
    scores, remarks = 8 + 1.2 * rng.randn(ANSWERS), [list[str]() for _ in range(ANSWERS)]
    more = {0: 1 + 1.6 * (dates.month >= 11), 3: 1 + 3.0 * app}
    for subject, ((complaints, cost, praises, gain), bad, good) in enumerate(SUBJECTS):
        draw = rng.rand(ANSWERS)
        for rows, worth, words in (
            (draw < complaints * more.get(subject, 1), cost, bad),
            (draw > 1 - praises, gain, good),
        ):
            scores[rows] += worth
            for row in np.flatnonzero(rows):
                remarks[row].append(rng.choice(words.split("|")))
    sentences = (rng.permutation(own or [rng.choice(PLAIN.split("|"))]) for own in remarks)
    comments = np.array([" ".join(f"{own[0].upper()}{own[1:]}." for own in said) for said in sentences], object)
    comments[rng.rand(ANSWERS) < np.where(list(map(bool, remarks)), 0.03, 0.6)] = ""
    return pd.DataFrame(
        {
            "date": dates.strftime("%Y-%m-%d"),
            "channel": np.where(app, "app", rng.choice(["web", "phone"], ANSWERS, p=[0.7, 0.3])),
            "age": ages,
            "weight": pd.Series(ages).map({"18-34": 1.6, "35-54": 0.9, "55+": 0.8}),
            "recommend": scores.round().clip(0, 10).astype(int),
            "comment": comments,
        }
    )
