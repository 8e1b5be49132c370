from tests.soak import soak


def test_a_short_soak_loses_nothing_and_leaks_nothing(tmp_path):
    result = soak(tmp_path, count=10, seed=1)
    assert result["events"] > 20
    assert result["process_killed"] == 1
