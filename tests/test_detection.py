import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from dragoman.detection.model import load_identifier

TEXTS = ["Die Lampe schaltet sich aus.", "ADD TO CART", "今天天气很好", "Добрый день", "", "12 %"]


@pytest.fixture(scope="module")
def expected():
    own = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    return [own.rank(text) for text in TEXTS]


def ranks(cache):
    identifier = load_identifier(cache)
    return [identifier.rank(text) for text in TEXTS]


def test_the_cached_model_answers_as_the_packed_one_and_is_mended(tmp_path, expected):
    cache = tmp_path / "cache"
    assert ranks(cache) == expected
    (table,) = cache.glob("*/nextmove.npy")
    made = table.stat()
    assert ranks(cache) == expected
    assert table.stat().st_mtime_ns == made.st_mtime_ns

    table.write_bytes(table.read_bytes()[:5000])
    assert ranks(cache) == expected
    assert table.stat().st_size == made.st_size


def test_it_works_where_no_cache_can_be_written(tmp_path, expected):
    (tmp_path / "file").touch()
    assert ranks(tmp_path / "file") == expected
