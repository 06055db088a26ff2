from collections import Counter

from rumourwatch.training.corpora.pheme import read_pheme
from tests.invented import post, write_thread


def test_labels_are_read_from_numbers_and_strings_alike(corpus):
    conversations, rejects = read_pheme([corpus])
    assert not rejects
    assert Counter((c.is_rumour, c.label) for c in conversations) == {
        (True, "true"): 30,
        (True, "false"): 30,
        (True, "unverified"): 30,
        (False, None): 30,
    }


def test_a_contradictory_annotation_is_rejected_by_its_file(tmp_path):
    write_thread(tmp_path, "flood", [post(1)])
    thread = write_thread(tmp_path, "flood", [post(2)])
    (thread / "annotation.json").write_text('{"misinformation": 1, "true": 1}')
    [conversation], [reject] = read_pheme([tmp_path])
    assert conversation.id == "1"
    assert reject.place.file.endswith("2/annotation.json")


def test_the_real_labels_match_the_published_counts(pheme):
    labels = Counter(c.label for c in read_pheme([pheme])[0])
    assert labels == {"true": 1067, "false": 638, "unverified": 697, None: 699}
