"""The header rows that survey tools write."""

import pandas as pd
import pytest
from saved_files import LATE, as_csv, workbook

import foto
from foto.table.corpus import read_corpus
from foto.table.reading import Reading

ASKED = "What should we improve?"
SURVEYS = {
    "SurveyMonkey": (
        [
            ["RespondentID", ASKED, "Which do you use?", "", "", "", "", "Your age?"],
            ["", "Open-Ended Response", "Bus", "Train", "Tram", "Bike", "Car", "Open-Ended Response"],
        ],
        ["{i}", "{text}", "Bus", "Train", "Tram", "", "Car", "34"],
    ),
    "SurveyMonkey with boxes only": (
        [["Respondent ID", ASKED, "", "", ""], ["", "First", "Second", "Third", "Fourth"]],
        ["{i}", "{text}", "a", "b", "c"],
    ),
    "Qualtrics": (
        [
            ["StartDate", "ResponseId", "Q1"],
            ["Start Date", "Response ID", ASKED],
            ['{"ImportId":"startDate","timeZone":"Z"}', '{"ImportId":"_recordId"}', '{"ImportId":"QID1_TEXT"}'],
        ],
        ["2025-03-01 10:00:00", "R_{i}", "{text}"],
    ),
    "Qualtrics with single quotes": (
        [
            ["ResponseID", "StartDate", "Q1"],
            ["ResponseID", "StartDate", ASKED],
            ["{'ImportId': 'responseId'}", "{'ImportId': 'startDate'}", "{'ImportId': 'QID1-TEXT'}"],
        ],
        ["R_{i}", "2025-03-01", "{text}"],
    ),
    "Qualtrics without ids": ([["ResponseId", "Q1"], ["Response ID", ASKED]], ["R_{i}", "{text}"]),
    "Qualtrics legacy": (
        [["V1", "V2", "V8", "Q1"], ["ResponseID", "ResponseSet", "StartDate", ASKED]],
        ["R_{i}", "Default Response Set", "2015-03-01 10:00:00", "{text}"],
    ),
    "Google Forms": (
        [["Timestamp", "Rate the service that you got today.", ASKED]],
        ["2025/03/01 3:15:00 PM EST", "Good", "{text}"],
    ),
    "Microsoft Forms": (
        [["ID", "Start time", "Email", "Name", f"{ASKED}\u00a0\n"]],
        ["{i}", "3/1/25 10:00:00", "anonymous", "", "{text}"],
    ),
}


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize("tool", SURVEYS)
def test_a_survey_tools_export_gives_each_respondent_once_under_the_question(save, tool, ending):
    header, record = SURVEYS[tool]
    rows = [*header, *([cell.format(i=101 + i, text=text) for cell in record] for i, text in enumerate(LATE))]
    file = save(f"t.{ending}", workbook(Sheet=rows) if ending == "xlsx" else as_csv(pd.DataFrame(rows), header=False))
    for text in (None, ASKED):
        corpus = read_corpus(file, Reading(text))
        assert (corpus.texts, len(corpus.header.columns)) == (LATE, len(record))
        assert corpus.question.startswith(ASKED)


def test_surveymonkeys_choices_are_named_after_their_question(save):
    header, record = SURVEYS["SurveyMonkey"]
    table = foto.read_table(save("t.csv", as_csv(pd.DataFrame([*header, record]), header=False)))
    assert list(table)[3:5] == ["Which do you use? - Train", "Which do you use? - Tram"]
