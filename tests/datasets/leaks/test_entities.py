import numpy as np
import pandas as pd
import pytest

from adaboost_bench.datasets import sources
from tests.datasets.helpers import load, names, noticed, refusal
from tests.datasets.leaks.tables import accuracy, customers, noise


def groups_are(data, column):
    return data.groups is not None and data.groups.tolist() == pd.factorize(column)[0].tolist()


@pytest.mark.parametrize(("n_customers", "rows_each"), [(300, 2), (100, 8), (30, 50)])
@pytest.mark.parametrize("spell", ["C{:04}".format, int, lambda who: who * 7919 % 100_003])
def test_a_column_of_customers_becomes_the_groups(read, random, n_customers, rows_each, spell):
    frame = customers(random, n_customers, rows_each)
    frame["who"] = frame.who.map(spell)
    data = read(frame)
    assert groups_are(data, frame.who) and noticed(data, "'who'", "`keep`")


def test_customers_with_random_classes_score_as_chance(read, random):
    frame = customers(random, 80, 15)
    assert "who" not in names(read(frame))
    assert accuracy(read(frame)) < 0.6 and accuracy(read(frame, group="none")) > 0.65
    assert "who" in names(read(frame, keep="who"))


def test_patients_numbered_by_class_with_noisy_measurements_are_found(read, random):
    who = np.repeat(np.arange(40), 6)
    voice = random.normal(size=40)[who] + random.normal(0, 0.3, 240)
    data = read(noise(random, 240).assign(name=who, voice=voice, y=who < 25))
    assert groups_are(data, who) and not noticed(data, "order: rows")


def test_a_column_named_for_a_person_needs_no_steady_feature(read, random):
    frame = customers(random, name="PatientID", flips=0.25).drop(columns="age")
    assert groups_are(read(frame), frame.PatientID)


def test_a_measurement_that_tells_customers_apart_groups_them_and_stays(read, random):
    frame = customers(random)
    frame["who"] = random.lognormal(10, 1, 100).round(2)[frame.who]
    data = read(frame)
    assert groups_are(data, frame.who) and "who" in names(data)


def test_a_placeholder_for_unknown_customers_is_no_group(read, random):
    frame = customers(random, name="customer")
    frame.loc[:199, "customer"] = -1
    assert np.bincount(read(frame).groups).max() <= 8


@pytest.mark.parametrize("kind", ["product", "postcode", "size", "unrelated customer"])
def test_a_true_feature_with_many_values_stays_one(read, random, kind):
    code, frame = random.integers(150, size=1500), noise(random, 1500)
    text, draw = [f"k{each}" for each in code], random.random(1500)
    columns = {
        "product": {"product_id": text, "y": draw < random.choice([0.05, 0.95], 150)[code]},
        "postcode": {"zip": text, "region": code % 7, "y": draw < random.beta(3, 3, 150)[code]},
        "size": {"area": code, "width": np.sqrt(code).round(2), "y": code + 20 * draw > 80},
        "unrelated customer": {"customer_id": text, "age": code % 50},
    }[kind]
    data = read(frame.assign(**columns))
    assert data.groups is None and set(columns) - {"y"} <= set(names(data))


def test_the_managers_and_roles_of_amazon_stay_features(real_data):
    data = load(real_data("tabular/amazon_employee_access.csv.gz"), target="ACTION")
    assert data.groups is None and data.order is None and len(data.features) == 9


def test_dropping_the_column_of_customers_does_not_hide_them(read, random):
    frame = customers(random)
    data = read(frame, drop="who")
    assert groups_are(data, frame.who) and "who" not in names(data)
    assert "who" not in names(read(frame, drop="who", keep="who"))


def test_the_patients_of_a_small_study_are_grouped_without_proof(read, random):
    frame = customers(random, 20, 3, name="patient_id", flips=0.2)
    data = read(frame)
    assert "patient_id" not in names(data)
    assert groups_are(data, frame.patient_id)


def test_customers_whose_many_rows_are_unrelated_are_not_grouped(read, random):
    assert read(customers(random, 500, 8, name="customer_id", flips=0.5)).groups is None


def test_dropped_columns_are_searched_in_one_read_whatever_else_is_dropped(
    write, random, monkeypatch
):
    frame = customers(random).assign(lab=["spoilt", *range(799)], ratio=["inf", *range(799)])
    path = write(frame.to_csv(index=False))
    test = write(frame[:50].drop(columns=["who", "lab"]).to_csv(index=False), "test.csv")
    reads, read_tables = [], sources.read_tables
    monkeypatch.setattr(
        sources, "read_tables", lambda request: reads.append(request) or read_tables(request)
    )
    for test_path in (None, test):
        data = load(path, target="y", drop=["who", "lab", "ratio"], test_path=test_path)
        assert frame.assign(group=data.groups[:800]).groupby("who").group.nunique().max() == 1
        assert names(data) == ["x0", "x1", "x2", "age"] and not noticed(data, "lab")
    assert len(reads) == 3


def test_a_dropped_column_does_not_settle_how_the_others_are_read(write):
    path = write("a;b;y\n1,5;1.234;no\n2,5;2.345;yes\n")
    assert "`decimal`" in refusal(path, target="y", drop="a")
