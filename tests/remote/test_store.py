from pullbook.remote.store import encode, trim
from tests.read.samples import only


def test_synced_json_keeps_files_and_whether_they_are_all():
    file = {"filename": "a.py", "patch": "@@ -1 +1 @@"}
    pull = {"html_url": "https://github.com/octo/app/pull/1", "title": "A", "state": "open", "files": [file]}
    whole, part = (encode([trim(pull | {"changed_files": count})]).decode() for count in (1, 2))
    assert (only(whole).files, only(part).files) == (("a.py",), None)
    assert "patch" not in whole
