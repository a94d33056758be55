"""Each format variant of a classifier table gives the canonical result, or an error that names the cause."""

import gzip

import pytest

CANONICAL_TABLE = "truth,score\n1,0.9\n1,0.4\n0,0.6\n0,0.1\n0,0.25\n"
TABLE_VARIANTS = {
    "no header": "1,0.9\n1,0.4\n0,0.6\n0,0.1\n0,0.25",
    "score first": "0.9 1\n0.4\t1\n0.6   0\n.1 0\n2.5e-1 0\n",
    "spreadsheet": '\ufeffModel 3;\r\n;\r\n"Actual";"Probability"\r\n'
    "1;0,9\r\n1;0,4\r\n;\r\n0;0,6\r\n0;0,1\r\n0;0,25\r\n",
    "spaces and decimal commas": "1 0,9\n1 0,4\n0 0,6\n0 0,1\n0 0,25\n",
    "the same, score first": "0,9 1\n0,4 1\n0,6 0\n0,1 0\n0,25 0\n",
    "quoted commas": 'truth,score\n1,"0,9"\n1,"0,4"\n0,"0,6"\n0,"0,1"\n0,"0,25"\n',
    "percentages": "label\tconfidence\nYes\t90%\nyes\t40%\nNo\t60%\nFALSE\t10%\n0\t25%\n",
    "pandas": ",y_true,y_pred\n0,1.0,0.9\n1,1.0,0.4\n2,0.0,0.6\n3,0.0,0.1\n4,0.0,0.25\n",
    "numpy": "".join(f"{t:.18e} {s:.18e}\n" for t, s in [(1, 0.9), (1, 0.4), (0, 0.6), (0, 0.1), (0, 0.25)]),
    "unknown names": "id,sick,risk\n7,1,0.9\n8,1,0.4\n9,0,0.6\n10,0,0.1\n11,0,0.25\n",
    "more columns": "age,score,fold,target\n1.5,0.9,1,1\n2.5,0.4,1,1\n3,0.6,2,-1\n4,0.1,2,-1\n5,0.25,2,-1\n",
    "joined files": "truth,score\n1,0.9\n1,0.4\ntruth,score\n0,0.6\n0,0.1\n0,0.25\n",
    "gzip": gzip.compress(CANONICAL_TABLE.encode()),
}


@pytest.mark.parametrize("form", TABLE_VARIANTS)
def test_scored_forms(boxeval, write, form):
    metrics = boxeval.report("classify", write("table.csv", TABLE_VARIANTS[form]))["metrics"]
    # Of the six positive-negative pairs, only 0.4 against 0.6 is misordered.
    assert [metrics[name] for name in ("tp", "fn", "fp", "tn", "roc_auc")] == [1, 1, 1, 2, 5 / 6]
    assert metrics == boxeval.report("classify", "-", stdin=CANONICAL_TABLE)["metrics"]


def get_confusion(boxeval, text, *options):
    report = boxeval.report("classify", *options, stdin=text)
    return {(cell["truth"], cell["predicted"]): cell["count"] for cell in report["confusion"]}


@pytest.mark.parametrize("header", ["", "true,pred\n", "target,output\n", "Classe real,Modelo\n"])
@pytest.mark.parametrize(
    ("a", "b"), [("real", "fake"), ("true", "false"), ("target", "nontarget"), ("y", "n"), ("lie", "truth")]
)
def test_labels_that_are_also_column_names_lose_no_row(boxeval, header, a, b):
    text = f"{header}{a},{b}\n{a},{a}\n{b},{b}\n{a},{b}\n{b},{b}\n"
    assert get_confusion(boxeval, text) == {(a, b): 2, (a, a): 1, (b, b): 2}


def test_columns_are_selected_by_name_or_by_option(boxeval):
    assert get_confusion(boxeval, "prediction,label\na,b\n") == {("b", "a"): 1}
    assert get_confusion(boxeval, "x,u,v\n1,a,b\n", "--truth", "v", "--predicted", "u") == {("b", "a"): 1}
    assert get_confusion(boxeval, "x7,a,b\n", "--truth", 3, "--predicted", 2) == {("b", "a"): 1}
    assert get_confusion(boxeval, "a,1\n1,1\n", "--truth", 1, "--predicted", 2) == {
        ("a", "1"): 1,
        ("1", "1"): 1,
    }


def test_a_late_fractional_value_makes_a_score_column(boxeval):
    metrics = boxeval.report("classify", stdin="1,1\n" * 5000 + "0,0\n0,0.75\n")["metrics"]
    assert (metrics["fp"], metrics["roc_auc"]) == (1, 1)


@pytest.mark.parametrize("header", ["", "label,0,1,2\n", "truth,p0,p1,p2\n", "y,P(0),P(1),P(2)\n"])
def test_a_score_for_each_class(boxeval, header):
    text = header + "0,0.7,0.2,0.1\n1,0.5,0.3,0.2\n2,0.1,0.1,0.8\n"
    assert get_confusion(boxeval, text) == {("0", "0"): 1, ("1", "0"): 1, ("2", "2"): 1}


def test_extra_numeric_columns_are_not_mistaken_for_scores(boxeval):
    report = boxeval.report("classify", stdin="truth,predicted,width,height\na,a,1.5,2.5\nb,a,3.5,4.5\n")
    assert [row["name"] for row in report["classes"]] == ["a", "b"]
    assert "roc_auc" not in report["metrics"]


def test_variants_of_one_label_are_merged(boxeval):
    text = "10,10.0\n9,9\nA,a\n007,7\nCaf\u00e9,cafe\u0301\n"
    report = boxeval.report("classify", stdin=text)
    assert [row["name"] for row in report["classes"]] == ["007", "7", "9", "10", "A", "Caf\u00e9", "a"]
    assert [note["code"] for note in report["notes"]] == ["similar-labels"]
    assert report["metrics"]["accuracy"] == 3 / 5
    assert boxeval.report("classify", "--exact-labels", stdin=text)["metrics"]["accuracy"] == 2 / 5


def test_separators_and_a_final_period_do_not_distinguish_labels(boxeval):
    text = "truth,predicted\ncat,Cat.\nsea lion,sea_lion\n-10,10\nAB-,AB\n9-100,9-100\n10-20,10-20\n"
    report = boxeval.report("classify", stdin=text)
    assert [row["name"] for row in report["classes"]] == [
        "-10",
        "10",
        "10-20",
        "9-100",
        "AB",
        "AB-",
        "cat",
        "sea lion",
    ]
    assert report["metrics"]["accuracy"] == 4 / 6
    assert boxeval.report("classify", "--exact-labels", stdin=text)["metrics"]["accuracy"] == 2 / 6


def test_class_columns_under_a_title_and_in_another_case(boxeval):
    text = "Details,Values,\nLabel,Prob Cat,Prob Dog\ncat,0.3,0.7\ndog,0.2,0.8\n"
    assert get_confusion(boxeval, text) == {("cat", "dog"): 1, ("dog", "dog"): 1}


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "no rows"),
        ("truth,score\n", "no rows"),
        ("1\n0\n", "predicted labels or scores"),
        ("2\n1 1\n0 1\n", "--vpl"),
        (CANONICAL_TABLE + "1,nan\n", ':7: column "score": "nan" is not a finite number'),
        (CANONICAL_TABLE + ",0.5\n", ":7: column 1: the label is missing"),
        (CANONICAL_TABLE + "1\n", ":7: 1 value"),
        (CANONICAL_TABLE + "NA,0.5\n", "marks a missing label"),
        (CANONICAL_TABLE + "0.5,0.5\n", "a fraction among labels"),
        (b"truth,predicted\ncaf\xe9,tea\n", ":2: column 1: the label is not UTF-8"),
        ("a," + "b" * 5000, "over 4096 bytes"),
        ("".join(f"a,b{n}\n" for n in range(100_001)), "over 100000 labels"),
        ("1,90\n0,20\n1,75\n0,40\n", "--score 2 or --predicted 2"),
        ("cat,0\ndog,1\ncat,1\n", "use the same labels in both columns"),
        ("".join(f"{n},{n % 2},0.{n}\n" for n in range(1, 9)), "like an id"),
        ("a,b,c\nb,b,c\n", "roles of the columns are ambiguous"),
        ("truth,model_a,model_b\n1,0.9,0.8\n0,0.3,0.4\n", "--score"),
        ("truth,cat,dog,age\ncat,0.9,0.1,3.5\ndog,0.2,0.8,7\n", '(see "age")'),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_name_the_file_and_the_cause(boxeval, write, text, expected_message):
    message = boxeval.get_error("classify", write("table.csv", text))
    assert "table.csv" in message
    assert expected_message in message


def test_a_missing_column_lists_the_available_columns(boxeval):
    assert "2 columns: truth, score" in boxeval.get_error(
        "classify", "--score", "risk", stdin=CANONICAL_TABLE
    )


@pytest.mark.parametrize("rows", ["1,1\n0,1\n1,0\nTotal,2\n", "1,0.9\n0,0.2\nSUM,1.1\n"])
def test_a_totals_row_is_rejected(boxeval, rows):
    assert "row of sums" in boxeval.get_error("classify", "--positive", 1, stdin=rows)
    assert boxeval.report("classify", "--positive", 1, "--truth", 1, stdin=rows)["cases"] == rows.count("\n")


def test_a_class_may_be_called_total(boxeval):
    assert boxeval.report("classify", stdin="date,total\ndate,date\ntotal,total\n")["cases"] == 3


def test_a_table_of_negatives_uses_the_default_positive_label(boxeval):
    assert boxeval.report("classify", stdin="0,0\n0,0\n")["positive"] == "1"
