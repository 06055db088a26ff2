import pytest

from rumourwatch.inference.errors import SettingsError
from rumourwatch.stream.runners.settings import load_settings


def test_flags_beat_variables_which_beat_the_file(tmp_path, monkeypatch):
    file = tmp_path / "settings.toml"
    file.write_bytes(b'\xef\xbb\xbfprefix = "file"\r\nmargin = 0.2\r\nRumour-Threshold = 0.7\r\n')
    monkeypatch.setenv("RUMOURWATCH_PREFIX", "variable")
    monkeypatch.setenv("RUMOURWATCH_MARGIN", "0.3")
    settings = load_settings(file, prefix="flag", margin=None)
    assert (settings.prefix, settings.margin, settings.rumour_threshold) == ("flag", 0.3, 0.7)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("margn = 0.2", "'margn' is not a setting"),
        ("margin = 2", "margin: "),
        ("margin: 2", "is not TOML .* line 1"),
        ('broker = "localhost"', "HOST:PORT"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, content, message):
    (tmp_path / "settings.toml").write_text(content)
    with pytest.raises(SettingsError, match=message):
        load_settings(tmp_path / "settings.toml")


def test_a_misspelt_variable_is_named_and_a_foreign_one_left_alone(monkeypatch):
    monkeypatch.setenv("RUMOURWATCH_SERVICE_PORT", "9464")
    assert load_settings(None).metrics_port == 9464
    monkeypatch.setenv("RUMOURWATCH_EXPIRE_DAY", "7")
    with pytest.raises(SettingsError, match="is it RUMOURWATCH_EXPIRE_DAYS"):
        load_settings(None)


@pytest.mark.parametrize("typed", ['["flood","fire"]', "['flood']", "[flood, fire]"])
def test_a_list_in_brackets_is_refused_and_not_misread(typed):
    with pytest.raises(SettingsError, match="no brackets"):
        load_settings(None, [f"track={typed}"])
    assert load_settings(None, ["track=[breaking],fire"]).track == ("[breaking]", "fire")


def test_a_near_miss_names_the_setting():
    with pytest.raises(SettingsError, match="is it languages"):
        load_settings(None, ["language=en"])
