import hashlib
import socket
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pandas as pd
import pooch
import pytest

from hookfit import datasets
from hookfit.errors import InputError

NAME, CONTENT = "toy/wells.csv", b"concentration,response\n1,2\n"


@pytest.fixture(autouse=True)
def private(tmp_path, monkeypatch):
    """A registry, cache and address of the test's own, so that nothing leaves the machine."""
    entry = datasets.PublicFile("owner/repo/wells.csv", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setitem(datasets.REGISTRY, NAME, entry)
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setenv("HOOKFIT_DATA_URL", "file:///nowhere")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that a server on loopback offers."""
    path = tmp_path / "site" / "owner/repo/wells.csv"
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HOOKFIT_DATA_URL", f"http://127.0.0.1:{server.server_port}/")
        yield path
        server.shutdown()


@pytest.fixture
def local(tmp_path, monkeypatch):
    monkeypatch.setenv("HOOKFIT_DATA", str(tmp_path / "local"))
    path = tmp_path / "local" / NAME
    path.parent.mkdir(parents=True)
    return path


def test_a_file_is_downloaded_once(served, local):
    first = datasets.fetch(NAME)
    served.unlink()
    assert datasets.fetch(NAME) == first
    assert first.read_bytes() == CONTENT


def test_the_local_folder_comes_first(served, local):
    local.write_bytes(CONTENT)
    assert datasets.fetch(NAME) == local


def test_an_altered_local_file_is_not_passed_off_as_the_published_one(served, local):
    local.write_bytes(CONTENT + b"3,4\n")
    with pytest.raises(datasets.DataUnavailable, match="not the published file"):
        datasets.fetch(NAME)


def test_an_altered_download_is_not_kept(served, tmp_path):
    served.write_bytes(b"<html>Sign in to this network</html>")
    with pytest.raises(datasets.DataUnavailable, match="SHA-256 differs"):
        datasets.fetch(NAME)
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_missing_file_says_how_to_get_it(served):
    served.unlink()
    with pytest.raises(datasets.DataUnavailable, match=r"owner/repo/wells\.csv.*HOOKFIT_DATA"):
        datasets.fetch(NAME)


@pytest.mark.parametrize("listening", [False, True], ids=["refusing", "silent"])
def test_a_dead_server_is_given_up_on(listening, monkeypatch):
    monkeypatch.setattr(datasets, "TIMEOUT_SECONDS", 0.1)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listening:
            server.listen()
        monkeypatch.setenv("HOOKFIT_DATA_URL", f"http://127.0.0.1:{server.getsockname()[1]}")
        with pytest.raises(datasets.DataUnavailable, match="could not be downloaded"):
            datasets.fetch(NAME)


def test_an_unknown_name_lists_the_known():
    with pytest.raises(InputError, match="paper-compound"):
        datasets.fetch("paper")


def test_the_authors_files_match_their_hashes(public_data):
    assert [path.parent.parent.resolve() for path in datasets.paper_compound()] == [public_data] * 2


def test_the_sarcoma_screen_has_its_published_design(public_data):
    wells = datasets.sarcoma_viability()
    design = wells[["cell_line", "compound", "replicate", "concentration_nM"]]
    assert design.nunique().tolist() == [17, 144, 3, 11]
    assert wells.notna().all(axis=None)
    assert not design.duplicated().any()


def test_the_fret_plates_have_their_published_design_and_readings(public_data):
    wells = datasets.ivanov_fret()
    design = wells[["compound", "substrate_nM", "replicate", "concentration_nM", "time_h"]]
    assert design.nunique().tolist() == [2, 4, 2, 12, 721]
    assert len(wells) == len(design.drop_duplicates()) == 2 * 96 * 721
    # A table that was made from the same files by other code.
    theirs = pd.read_csv(public_data / "ivanov-fret" / "tidy.csv.gz")
    both = wells.round({"time_h": 5}).merge(theirs, on=list(design))
    assert len(both) == len(wells)
    assert (both.donor_x == both.donor_y).all()
    assert (both.acceptor_x == both.acceptor_y).all()
