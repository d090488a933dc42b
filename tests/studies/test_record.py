import pandas as pd

from studies import record


def test_a_table_comes_back_with_its_seed_and_settings(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "FOLDER", tmp_path / "data")
    table = pd.DataFrame({"shape": ["flat", "steep"], "coverage": [0.95, 0.875]})
    record.write_table("toy", table, seed=3, curves=300)
    saved = record.read_table("toy")
    pd.testing.assert_frame_equal(saved, table)
    assert saved.attrs == {"seed": 3, "curves": 300}
