import io
import json

import numpy as np
import pytest

from banditcheck.estimators import InputError
from banditcheck.verify import load_problem

HEAD = "epsilon = 1\nhorizon = 100\n"


@pytest.fixture
def law(write):
    def read(text, keys='column = "paid"'):
        write("s.csv", text)
        entry = ", ".join(filter(None, ['law = "samples", file = "s.csv"', keys]))
        return load_problem(write("p.toml", f"{HEAD}arms = [{{ {entry} }}]")).arms[0]

    return read


def saved(values, **options):
    np.savetxt(text := io.StringIO(), values, **options)
    return text.getvalue()


@pytest.mark.parametrize(
    ("text", "values", "said"),
    [
        ("tag,paid\n#ad,7\nweb,1\n#2,9\n", (1, 7, 9), None),
        ("#,paid\n1,7\n2,9\n", (7, 9), None),
        ('tag,paid\na,1\n# b,5\n#see "notes\nc,2\n', (1, 2), "skipped lines 3, 4 (comment)"),
        ("Sales\n\ntag,paid\na,1\n", (1,), "skipped line 1 (above"),
        ("tag,paid\na,1\nb,3\nc,6\nSum,10\nMean,3.33\nMax,6\n", (1, 3, 6), "lines 5, 6, 7"),
        ("tag,paid\na,1\na,2\nA Total,3\nb,5\nB Total,5\nGrand Total,8\n", (1, 2, 5), "4, 6, 7"),
        ("tag,paid\nTotal,11\na,4\nb,7\n", (4, 7), "skipped line 2"),
        ("tag,paid\na,4\nb,7\n,11\n", (4, 7), "skipped line 4"),
        ("tag,paid,n\na,4,1\nb,7,1\nTotal,,2\n", (4, 7), "skipped line 4"),
        ("tag,paid\nPoor,2\nGood,5\nAverage,4\n", (2, 4, 5), "kept line 4"),
        ("tag,paid\nAverage,1\nGood,2\nPoor,4\nAverage,3\n", (1, 2, 3, 4), "kept line 2, 5"),
        ('paid\n1\n""\n2\n', (1, 2), "skipped line 3 (empty)"),
        ("who,paid\nAnn,2\nMax,2\nBo,1\n", (1, 2), None),
        ("tags,paid\nx|y,1\nx;z,2\nx|z,4\n", (1, 2, 4), None),
        ("who;paid\nLi, Bo;1,5\nNg, Al;2\n", (1.5, 2), None),
        (",kind,paid\n0,paid,5\n1,due,6\n", (5, 6), None),
        ('size,paid\n5" nail,1\n6" nail,2\n', (1, 2), None),
        ('paid,note\n1,"two\nlines, or\nthree"\n2,\n', (1, 2), None),
        ('"tag" "paid"\n"1" "a b" 1.5\n"2" "c" 4\n', (1.5, 4), None),
        ("tag,paid\na,TRUE\nb,false\n", (0, 1), None),
        ("tag\tpaid\na\t1.250\nb\t2.500\n", (1.25, 2.5), None),
        (saved([[1, 0.1], [2, 7]], header="day paid"), (0.1, 7), None),
        (saved([[1, 0.1], [2, 7]], header="day,paid", delimiter=","), (0.1, 7), None),
        (saved([0.1, 7], header="paid", footer="end"), (0.1, 7), "line 4 (comment)"),
    ],
)
def test_rows_are_kept_or_their_loss_is_told(law, caplog, text, values, said):
    assert law(text).values == values
    assert said in caplog.text if said else not caplog.text


@pytest.mark.parametrize(
    ("text", "keys", "values"),
    [
        ("900\n4\n2\n", "", (2, 4, 900)),
        (saved([0.5, 3], header="made today"), "", (0.5, 3)),
        ("paid\n4\n2\n", "", (2, 4)),
        ("0\n4\n2\n", "header = true", (2, 4)),
        ("0\n4\n2\n", 'column = "0", header = true', (2, 4)),
        (",0\n0,4\n1,2\n", 'column = "0"', (2, 4)),
        ("2019,2020\n1,4\n1,2\n", 'column = "2020"', (2, 4)),
        ("1,5\n2\n", 'decimal = ","', (1.5, 2)),
        ("a;paid\nx;3.400\ny;75\n", 'column = "paid", decimal = ","', (75, 3400)),
        ("a;paid\nx;3.400\ny;75\n", 'column = "paid", decimal = "."', (3.4, 75)),
        ('paid\n"1,234,567.5"\n8\n', 'column = "paid", decimal = "."', (8, 1234567.5)),
    ],
)
def test_keys_settle_a_reading(law, text, keys, values):
    assert law(text, keys).values == values


@pytest.mark.parametrize(
    ("text", "keys", "cause"),
    [
        ("a;paid\nx;3.400\ny;75\n", 'column = "paid"', "line 2.*set decimal"),
        ("paid\n75\n3.400\n", 'column = "paid"', "line 3.*set decimal"),
        ('a,paid\nx,"3,400"\ny,75\n', 'column = "paid"', "line 2.*set decimal"),
        ("a;paid\nx;3.45\n", 'column = "paid", decimal = ","', "line 2"),
        ("a,paid,note\nx,75,\ny,3,400,\nz,8,\n", 'column = "paid"', "line 3: .*more cells"),
        ('a,paid\n"x,1\ny,2\n"z,3\nw,4\n', 'column = "paid"', "line 2: a quote"),
        ('a,paid\n"x,1\ny,2\nz",3\n', 'column = "paid"', "line 2: a quote"),
        ('a,paid\nx,1\n"y,2\nz,3\n', 'column = "paid"', "line 3: a quote"),
        ('paid,a\n1,"x\ny"\nnone,z\n', 'column = "paid"', "line 4: .*'none'"),
        ("day paid due\n1 5 6\n2 7\n", 'column = "paid"', "line 3: .*fewer cells"),
        ("900\n4\n2\n", 'column = "900"', "set header = true|Set header = true"),
        ("a,paid\nx,5\ny,6\n", 'column = "5"', "unknown column '5'"),
        ("1,2\n3,4\n", "", "line 1: it has several cells"),
        ("NaN\n4\n", "", "line 1: .*'NaN'"),
    ],
)
def test_two_readings_are_refused(law, text, keys, cause):
    with pytest.raises(InputError, match=cause):
        law(text, keys)


@pytest.fixture
def grouped(write):
    def problem(text):
        write("ab.csv", text)
        return write("p.toml", HEAD + 'arms = { file = "ab.csv", column = "won", by = "group" }')

    return problem


@pytest.mark.parametrize(
    ("text", "arms"),
    [
        ("group,won\nnew,TRUE\nctl,FALSE\nnew,FALSE\n", [("ctl", 0), ("new", 0.5)]),
        ("won;group\n1;10\n2;9\n4;10\n7;Total\n", [("9", 2), ("10", 2.5)]),
    ],
)
def test_a_long_table_gives_an_arm_for_each_group(grouped, text, arms):
    assert [(law.name, law.mean) for law in load_problem(grouped(text)).arms] == arms


@pytest.mark.parametrize(
    ("text", "cause"),
    [("group,won\na,1\n,2\nb,5\n", "line 3: .*empty"), ("group,won\na,1\nA,2\n", "one group")],
)
def test_a_doubtful_group_is_refused(grouped, text, cause):
    with pytest.raises(InputError, match=cause):
        load_problem(grouped(text))


def test_a_command_says_what_it_read_beside_its_json(grouped, cli):
    problem = grouped("Trial\ngroup,won\na,1\nb,0\nb,1\n")
    result = cli("simulate", "ucb1", "--problem", problem, "--runs", 1, "--jobs", 1, "--json")
    assert json.loads(result.stdout)["results"]
    assert "2 arms and 0 edges; arm 0 (a) has 1 sample; arm 1 (b) has 2 samples" in result.stderr
    assert "skipped line 1" in result.stderr
