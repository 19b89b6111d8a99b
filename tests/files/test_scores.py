import gzip

import numpy as np
import pandas as pd
import pytest

from bioinfo import read_scores

# Whose model, whose probe, and the score. As numbers, 7 and 007 would be one person.
TRIALS = [("7", "7", 9), ("7", "007", 2), ("12", "12", 7), ("12", "7", 8), ("007", "12", 3)]
GENUINE, IMPOSTOR = [9, 7], [2, 8, 3]


def table(row, header=None, labels=("1", "0"), fraction=0.5):
    rows = [
        row.format(a=a, b=b, s=s + fraction, y=labels[a != b], i=i, n=40 + 3 * i)
        for i, (a, b, s) in enumerate(TRIALS)
    ]
    return "\n".join([header, *rows] if header else rows)


@pytest.fixture
def read(tmp_path):
    def read(*contents, **options):
        paths = [tmp_path / name for name in "ab"[: len(contents)]]
        for path, content in zip(paths, contents):
            path.write_text(content, encoding="utf-8")
        return read_scores(*paths, **options)

    return read


def check(scores, fraction=0.5):
    assert sorted(scores.genuine - fraction) == sorted(GENUINE)
    assert sorted(scores.impostor - fraction) == sorted(IMPOSTOR)


LAYOUTS = {  # A row, its header, and whether it names the people.
    "label first": ("{y} {s}", None, False),
    "label last": ("{s},{y}", None, False),
    "label after the score": ("{a},{b},{s},{y}", "id1,id2,score,label", True),
    "unknown headings": ("{s};{y}", "plda;wahr", False),
    "a prediction beside the label": ("{y},{s},{y}", "predicted,cosine,same", False),
    "other numbers": ("{n}.5,{s},{y}", "duration,Match Score,Label", False),
    "pandas' index": ("{n},{y},{s}", ",label,cosine", False),
    "a count of the rows": ("{i},{y},{s}", "trial,label,cosine", False),
    "two identities": ("{a} {b} {s}", None, True),
    "a label and two identities": ("{y} {a} {b} {s}", None, True),
    "headed identities": ("{s},{a},{b}", "cosine,enrol_speaker,test_speaker", True),
    "Bob's four": ("{a} {b} {n} {s}", None, True),
    "Bob's five": ("{a} m {b} probe{i} {s}", None, True),
    "Bob's CSV": (
        "t{i},{b},r{i},{a},{s}",
        "probe_template_id,probe_subject_id,bio_ref_template_id,bio_ref_subject_id,score",
        True,
    ),
    "VoxCeleb": ("{y} {a}/v/1.wav {b}/w/{i}.wav {s}", None, True),
    "VoxCeleb without labels": ("{s} {a}/v/1.wav {b}/w/{i}.wav", None, True),
    "paths under one folder": ("{y} wav/{a}/1.wav wav/{b}/{i}.wav {s}", None, False),
    "samples' names": ("{a}-e {b}-{i} {s} {y}", None, False),
}


@pytest.mark.parametrize("fraction", [0.5, 0])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(read, layout, fraction):
    row, header, has_people = LAYOUTS[layout]
    is_unclear = not fraction and layout == "VoxCeleb without labels"  # Whole numbers, not last.
    scores = read(table(row, header, fraction=fraction), score=0 if is_unclear else None)
    check(scores, fraction)
    assert (scores.people is not None) == has_people
    if has_people:
        assert scores.people[0].tolist() == ["7", "12"]
        assert set(scores.people[1][0]) == {"7", "007"}


@pytest.mark.parametrize(
    "labels",
    ["1 -1", "1.0 0.0", "True FALSE", "target non-target", "Genuine Impostor", "bonafide spoof"],
)
@pytest.mark.parametrize("header", [None, "file source key score"])
def test_labels(read, labels, header):
    check(read(table("T_{i} - {y} {s}", header, labels.split())))


def test_a_heading_can_reverse_the_label(read):
    check(read(table("{s},{y}", "score,is_impostor", ("0", "1"))))


def test_spoofs_beside_targets_and_nontargets_are_left_out(read):
    scores = read(table("bonafide {y} {s}", labels=("target", "nontarget")) + "\nA01 spoof 8.5")
    check(scores)
    assert "Spoof trials were left out: 1." in scores.notes


@pytest.mark.parametrize("gap", [" ", "\t", ";", ",", ", "])
def test_four_columns(read, gap):
    scores = read("claimed real probe score\n7 7 x 0.9\n7 007 x 0.2".replace(" ", gap))
    assert (scores.genuine.tolist(), scores.impostor.tolist()) == ([0.9], [0.2])


def test_two_tables_of_trials_are_pooled(read):
    for row in ("{a} {b} x {s}", "{y} {s}"):
        assert read(table(row), table(row)).genuine.tolist() == [9.5, 7.5] * 2
    assert read("a b x 0.2\nb a x 0.1", "a a x 0.9\nb b x 0.8").genuine.tolist() == [0.9, 0.8]


def test_gzip_and_workbooks(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(table("{a} {b} x {s}").encode()))
    check(read_scores(tmp_path / "a.gz"))
    frame = pd.DataFrame({"mated": [a == b for a, b, _ in TRIALS], "s": [t[2] for t in TRIALS]})
    frame.to_excel(tmp_path / "a.xlsx")
    check(read_scores(tmp_path / "a.xlsx"), 0)


@pytest.mark.parametrize(
    "content",
    [
        "0.5\n-1\n2e0",
        "\ufeffscore\r\n0,5\r\n\r\n-1\r\nscore\r\n2;",
        "# Run 2\nMy scores\n 0.5 \n−1\n2",
        "0,5\n-1\n2",
        "a.png b.png 0.5\na.png c.png -1\nb.png c.png 2",
    ],
)
def test_scores_one_a_line(read, content):
    assert read(content, "1").genuine.tolist() == [0.5, -1, 2]


@pytest.mark.parametrize(("index", "header"), [(1, 1), (1, 0), (0, 1), (0, 0)])
@pytest.mark.parametrize("fraction", [0.5, 0])
def test_two_files_from_pandas(read, index, header, fraction):
    both = [pd.Series(scores) + fraction for scores in ([63, 68, 47, 60], [49, 44, 35, 46])]
    scores = read(*(each.to_csv(index=bool(index), header=bool(header)) for each in both))
    assert [scores.genuine.tolist(), scores.impostor.tolist()] == [each.tolist() for each in both]


def test_a_first_zero_in_one_file_is_a_score(read):
    assert read("5\n6", "0\n1").impostor.tolist() == [0, 1]


KALDI_SCORES = table("{a} {b}-u {s}")
KALDI_TRIALS = "\n".join(table("{a} {b}-u {y}", labels=("target", "nontarget")).split("\n")[::-1])


@pytest.mark.parametrize(
    ("scores", "trials", "options"),
    [
        (KALDI_SCORES, KALDI_TRIALS, {}),
        (KALDI_SCORES, KALDI_TRIALS, {"label": 2, "score": 2}),
        (table("{a}/v/1.wav {b}/w/2.wav {s}"), table("{y} {a}/v/1.wav {b}/w/2.wav"), {}),
        (table("T{i} {s}"), table("S{a} T{i} - A01 {y}", labels=("bonafide", "spoof")), {}),
        (table("{n},{s}", "trial,score"), table("{y},x,{n}", "key,room,trial"), {"label": "key"}),
    ],
)
def test_scores_join_their_trials_in_either_order(read, scores, trials, options):
    check(read(scores, trials, **options))
    check(read(trials, scores, **options))


DISAGREEING = table("{a},{b},{s},{y}", "id1,id2,score,label") + "\n7,12,8.5,1"


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (["1\n2\nlost", "1"], "row 3, .*'lost'"),
        (["nan\n1", "1"], "row 1"),
        (["1\n2\n4\n2 3", "1"], "row 4"),
        (["", "1"], "empty"),
        ([",0\n0,\n1,\n2,\n3,", "1"], "no scores"),
        ([table("{y} {a} {b}")], "--score COLUMN"),
        (["1.5\n2.5"], "second file"),
        ([KALDI_SCORES], "list of trials"),
        ([KALDI_TRIALS], "second file"),
        ([table("{a},{b},{y}", "id1,id2,label")], "holds no scores"),
        ([table("{y},{s},{n}", "label,plda,cosine")], "'plda', 'cosine'.* --score COLUMN"),
        ([table("{y},{s},{y}", "first,score,second")], "'first', 'second'.* --label COLUMN"),
        ([table("{s},{y}", "score,decision")], "--label COLUMN"),
        ([table("{s},{y}", "score,label") + "\n1.5,2\n2.5,"], "row 7, .*'2.*row 8"),
        ([table("{a} {b} x {s}") + "\nNA NA x 1.5"], "row 6, .*not a label"),
        ([DISAGREEING], "disagree .* row 7.* --label label or --identities id1 id2"),
        (["0,5\n1,25\n0,75", "0,1\n0,2"], "decimal comma.*--score"),
        (["0\n5\n7", "0\n0\n1"], "row 1 could be pandas' default header"),
        (["a a 9.5\na b 8.5", "a c 1.5\nb c 2.5"], "--identities"),
        (
            [KALDI_SCORES + "\n7 7-u 1.5", KALDI_TRIALS],
            "a names these rows more than once: '7 7-u'",
        ),
        ([KALDI_SCORES + "\n7 9-u 1.5", KALDI_TRIALS], "b has no row .*'7 9-u'"),
        ([KALDI_SCORES, KALDI_TRIALS + "\n7 9-u target"], "a has no row .*'7 9-u'"),
        ([table("{s}"), KALDI_TRIALS], "no columns name the same trials"),
    ],
)
def test_refusals_name_the_cause(read, contents, message):
    with pytest.raises(ValueError, match=message):
        read(*contents)


def test_options_settle_a_disagreement(read):
    by_label = read(DISAGREEING, label="label")
    assert (len(by_label.genuine), by_label.people) == (3, None)
    assert "disagree" in by_label.notes[-1]
    assert len(read(DISAGREEING, identities=("id1", 1)).genuine) == 2


def test_the_label_cannot_be_named_as_the_score(read):
    with pytest.raises(ValueError, match="cannot also be the score"):
        read(table("{y},{s}", "label,plda"), score="label")


def test_a_bad_first_score_is_not_taken_for_the_heading(tmp_path):
    (tmp_path / "a.txt").write_text("score\nabout 2.3\n1.5\n2.5\n3.5\n4.5\n")
    (tmp_path / "b.txt").write_text("0.5\n1.0\n")
    with pytest.raises(ValueError, match="row 2"):
        read_scores(tmp_path / "a.txt", tmp_path / "b.txt")


def test_two_named_series_of_whole_numbers(read):
    scores = read(*(pd.Series(each, name="s").to_csv() for each in ([635, 683], [666, 483, 505])))
    assert (scores.genuine.tolist(), scores.impostor.tolist()) == ([635, 683], [666, 483, 505])


def test_the_index_of_a_parquet_file_is_not_a_score(tmp_path):
    frame = pd.DataFrame({"mated": [a == b for a, b, _ in TRIALS], "s": [t[2] for t in TRIALS]})
    frame.iloc[::-1].to_parquet(tmp_path / "a.parquet")
    check(read_scores(tmp_path / "a.parquet"), 0)


TRUTH = np.arange(400) % 2 == 0
NOISE = np.random.default_rng(0).normal(size=400)
OVERLAPPING, APART = NOISE + 2 * TRUTH, NOISE + 12 * TRUTH
DECISION = OVERLAPPING > 1
PEOPLE = {"id1": np.arange(400) + 5, "id2": np.arange(400) + 5 + ~TRUTH}


def csv(header=True, **columns):
    return pd.DataFrame(columns).to_csv(index=False, header=header)


@pytest.mark.parametrize("heading", ["match", "result", "same", "label", "verified", None])
@pytest.mark.parametrize(
    "score",
    [OVERLAPPING, -OVERLAPPING, OVERLAPPING.round(1), np.ceil(10 * OVERLAPPING)],
    ids=["similarity", "distance", "tied at the threshold", "whole numbers"],
)
def test_a_label_that_may_be_the_matchers_decision_must_be_named(read, heading, score):
    content = csv(bool(heading), **{heading or "y": 1 * DECISION}, score=score)
    with pytest.raises(ValueError, match=f"own decision.*--label {heading or 0}"):
        read(content)
    assert read(content, label=heading or 0).genuine == pytest.approx(score[DECISION])


def test_a_decision_by_a_threshold_that_varies(read):
    with pytest.raises(ValueError, match="own decision"):
        read(csv(verified=NOISE[::-1] < OVERLAPPING, score=OVERLAPPING, threshold=NOISE[::-1]))


def test_a_decision_on_another_score_or_in_two_files(read):
    with pytest.raises(ValueError, match="own decision"):
        read(csv(match=DECISION, cosine=OVERLAPPING, plda=NOISE), score="plda")
    with pytest.raises(ValueError, match="own decision"):
        read(*(csv(match=DECISION[rows], score=OVERLAPPING[rows]) for rows in (TRUTH, ~TRUTH)))


@pytest.mark.parametrize(
    "contents",
    [
        [csv(score=APART, label=1 * TRUTH)],
        [csv(score=APART, is_impostor=~TRUTH)],
        [csv(score=APART, match=TRUTH, **PEOPLE)],
        [csv(False, score=APART, y=np.where(TRUTH, "target", "nontarget"))],
        [csv(score=APART, **PEOPLE), csv(match=TRUTH, **PEOPLE)],
    ],
)
def test_a_perfect_matcher_is_read_where_something_vouches_for_the_label(read, contents):
    assert read(*contents).genuine == pytest.approx(APART[TRUTH])


@pytest.mark.parametrize(
    "content",
    [
        csv(score=APART, match=TRUTH),
        csv(score=APART, label=TRUTH, checked=TRUTH & (NOISE < 2)),
        csv(score=OVERLAPPING, label=np.where(DECISION, "genuine", "impostor"), checked=TRUTH),
        csv(score=OVERLAPPING, match=DECISION, checked=TRUTH),
        csv(score=OVERLAPPING, match=DECISION, **PEOPLE),
    ],
)
def test_a_label_in_doubt_stops_the_run(read, content):
    with pytest.raises(ValueError, match="--label"):
        read(content)


@pytest.mark.parametrize(
    "columns",
    [
        {"match": DECISION, "label": TRUTH},
        {"predicted_label": DECISION, "match": TRUTH},
        {"accepted": DECISION, **PEOPLE},
    ],
)
def test_the_truth_is_used_beside_a_decision(read, columns):
    assert read(csv(score=OVERLAPPING, **columns)).genuine == pytest.approx(OVERLAPPING[TRUTH])
