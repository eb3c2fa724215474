import hashlib
import json
import socket

import pytest
import ucimlrepo.fetch
from sklearn.datasets import _openml

from adaboost_bench.datasets.remote.download import ATTEMPTS, download_folder
from tests.datasets.helpers import cells, load, names, noticed, refusal

CSV = b"id,x,colour,y,z\n7,1.5,red,2,a\n3,2.5,,1,b\n9,0.5,blue,1,a\n4,4.5,red,1,a\n"
ROLES = {"id": "ID", "x": "Feature", "colour": "Feature", "y": "Target", "z": "Other"}
ARFF = b"""@relation toy
@attribute x numeric
@attribute size {small,large}
@attribute a {FALSE,TRUE}
@attribute b {TRUE,FALSE}
@data
1.5,large,TRUE,FALSE
2.5,small,FALSE,FALSE
?,small,TRUE,TRUE
"""


@pytest.fixture
def uci(server, monkeypatch):
    monkeypatch.setattr(ucimlrepo.fetch, "API_BASE_URL", f"{server.url}/api")

    def offer(number, *, api=None, csv=CSV, roles=ROLES, **changes):
        entry = {
            "uci_id": number,
            "name": "toy",
            "data_url": server.answer(f"/{number}.csv", csv),
            "additional_info": None,
            "intro_paper": None,
            "variables": [{"name": name, "role": role} for name, role in roles.items()],
        }
        reply = json.dumps({"status": 200, "data": entry | changes}).encode()
        server.answer(f"/api?id={number}", api or reply)

    return offer


@pytest.fixture
def openml(server, monkeypatch):
    for name in ("INFO", "FEATURES", "QUALITIES"):
        monkeypatch.setattr(_openml, f"_DATA_{name}", f"{server.url}/{name.lower()}/{{}}")

    def offer(targets="ab", arff=ARFF, layout="ARFF", ignored=(), **changes):
        description = {
            "status": "active",
            "format": layout,
            "description": "",
            "url": server.answer("/toy.arff", arff),
            "md5_checksum": hashlib.md5(arff).hexdigest(),
        }
        features = [
            {
                "index": str(index),
                "name": name,
                "data_type": "numeric" if name == "x" else "nominal",
                "is_target": str(name in list(targets)).lower(),
                "is_ignore": str(name in ignored).lower(),
                "is_row_identifier": "false",
                "number_of_missing_values": "0",
            }
            for index, name in enumerate(["x", "size", "a", "b"])
        ]
        for path, reply in {
            "/info/1": {"data_set_description": description | changes},
            "/features/1": {"data_features": {"feature": features}},
            "/qualities/1": {},
        }.items():
            server.answer(path, json.dumps(reply).encode())

    return offer


def test_a_uci_entry_with_no_paper_is_read_by_its_roles(uci):
    uci(1)
    data = load(uci=1)
    assert (data.name, names(data), data.classes) == ("uci-1", ["x", "colour"], ("1", "2"))
    assert cells(data, "colour") == ["red", None, "blue", "red"]
    assert noticed(data, "'id', 'z'")
    assert names(load(uci=1, keep="z")) == ["x", "colour", "z"]
    assert names(load(uci=1, target="z")) == ["x", "colour"]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"api": 502}, "answered 502"),
        ({"csv": 502}, "answered 502"),
        ({"api": b'{"status": 500}'}, "answered 500"),
        ({"api": b'{"status": 503, "message": "Try later"}'}, "answered 503"),
        ({"api": "silence"}, "no answer"),
        ({"api": b"<html>"}, "not the data"),
        ({"csv": b"<html>\n<p>busy"}, "not the data"),
        ({"csv": (CSV[:30], len(CSV))}, "was cut"),
    ],
)
def test_when_uci_is_down_the_download_is_blamed_and_the_cache_serves(uci, request, fault, reason):
    uci(1)
    earlier = load(uci=1)
    if "silence" in fault.values():
        request.getfixturevalue("impatient")
    uci(1, **fault)
    uci(2, **fault)
    message = refusal(uci=2)
    assert "download" in message and reason in message
    assert not list(download_folder().glob("uci-2*")) and socket.getdefaulttimeout() is None
    assert load(uci=1).checksum == earlier.checksum


def test_a_uci_entry_that_cannot_be_imported_suggests_a_local_file(uci):
    uci(1, data_url=None)
    assert all(words in refusal(uci=1) for words in ("cannot be imported", "local file"))


def test_a_wrong_uci_id_is_named_and_not_retried(uci, server):
    uci(5, api=b'{"status": 404, "message": "not found"}')
    assert "no data set with the id 5" in refusal(uci=5) and len(server.requests) == 1


def test_a_uci_entry_with_no_target_asks_for_one(uci):
    uci(1, roles=dict.fromkeys(ROLES, "Feature"))
    assert "`target`" in refusal(uci=1)


def test_a_damaged_cached_copy_is_fetched_again(uci):
    uci(1)
    checksum = load(uci=1).checksum
    (download_folder() / "uci-1.parquet").write_bytes(b"PAR1 damaged")
    assert load(uci=1).checksum == checksum


def test_openml_labels_keep_their_meaning_and_are_cached(openml, server):
    openml()
    data = load(openml=1)
    assert data.y.tolist() == [[1, 0], [0, 0], [1, 1]]
    assert cells(data, "x") == [1.5, 2.5, None]
    server.replies.clear()
    assert load(openml=1).checksum == data.checksum


def test_a_sparse_openml_set_is_read(openml):
    rows = b"{0 1.5,2 TRUE}\n{1 large}\n{0 2,2 TRUE}\n"
    openml("a", ARFF[: ARFF.index(b"1.5")] + rows, "Sparse_ARFF")
    data = load(openml=1)
    assert cells(data, "x") == [1.5, 0, 2]
    assert [data.classes[code] for code in data.y] == ["TRUE", "FALSE", "TRUE"]


@pytest.mark.parametrize(("reply", "reason"), [(502, "answered 502"), ("silence", "no answer")])
def test_when_openml_is_down_retries_do_not_multiply(openml, server, request, reply, reason):
    if reply == "silence":
        request.getfixturevalue("impatient")
    server.answer("/info/1", reply)
    assert reason in refusal(openml=1) and len(server.requests) == ATTEMPTS


def test_openml_refusals_name_their_cause(openml, server):
    server.answer("/info/2", 412)
    assert "no data set with the id 2" in refusal(openml=2)
    openml(md5_checksum="0" * 32)
    assert "another checksum" in refusal(openml=1)


@pytest.mark.parametrize(
    "body", [b'{"error": {"code": "107"}}', b"<oml:error><oml:code>107</oml:code></oml:error>"]
)
def test_openmls_database_error_is_retried_and_not_blamed_on_the_id(openml, server, body):
    openml()
    (description,) = server.replies["/info/1"]
    server.answer("/info/1", {"status": 412, "body": body})
    assert "database" in refusal(openml=1) and len(server.requests) == ATTEMPTS
    server.answer("/info/1", {"status": 412, "body": body}, description)
    assert len(load(openml=1).y) == 3


def test_openmls_other_errors_are_quoted_and_not_retried(openml, server):
    body = b'{"error": {"code": "112", "message": "No access granted"}}'
    server.answer("/info/1", {"status": 412, "body": body})
    assert "No access granted" in refusal(openml=1) and len(server.requests) == 1


@pytest.mark.parametrize("service", ["uci", "openml"])
def test_a_bad_certificate_is_named_and_not_retried(untrusted, request, service):
    request.getfixturevalue(service)
    message = refusal(**{service: 1})
    assert "certificate" in message and "later" not in message and len(untrusted) == 1


def test_a_column_that_openml_ignores_is_reported_and_can_be_the_group(openml):
    openml(ignored=["size"])
    assert names(load(openml=1)) == ["x"] and noticed(load(openml=1), "'size'")
    assert load(openml=1, group="size").groups.tolist() == [0, 1, 1]


def test_openmls_values_keep_their_declared_order(openml):
    openml("b", ARFF.replace(b"small", b"20").replace(b"large", b"3"))
    data = load(openml=1)
    assert data.features[1].values == ("20", "3") and data.classes == ("TRUE", "FALSE")


def test_ucis_categorical_numbers_are_nominal(uci):
    variables = [
        {"name": "x", "role": "Feature", "type": "Categorical"},
        {"name": "y", "role": "Target", "type": "Categorical"},
    ]
    uci(1, csv=b"x,y\n10,1\n2,2\n,1\n2,2\n", variables=variables)
    data = load(uci=1)
    assert data.features[0].values == ("2", "10") and cells(data, "x") == ["10", "2", None, "2"]
