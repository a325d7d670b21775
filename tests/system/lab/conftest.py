import pytest

from miniapp_lab import cli

from .tools import CASES


@pytest.fixture
def lab(tmp_path, monkeypatch, capsys):
    """Call the command in the test's folder, check its exit code, and return what it printed."""
    monkeypatch.chdir(tmp_path)
    for name, text in CASES.items():
        (tmp_path / f"{name}.ini").write_text(text)

    def call(*arguments, code=0):
        capsys.readouterr()
        try:
            returned = cli.main(list(map(str, arguments)))
        except SystemExit as stop:
            returned = stop.code
        printed = "".join(capsys.readouterr())
        assert returned == code, printed
        return printed

    return call
