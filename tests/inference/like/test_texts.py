import re

import numpy as np

from dataset_utils.sources.languages import frequencies
from inference.like.texts import TextShapes


def samples(texts, count=300):
    shapes, rng = TextShapes(texts), np.random.default_rng(0)
    return [shapes.random_text(rng) for _ in range(count)]


def test_codes_keep_their_shape_and_are_not_repeated():
    own = ["KXT-4821", "BRW-9034", "MZQ-1177"]
    made = samples(own)
    assert all(re.fullmatch(r"[A-Z]{3}-\d{4}", text) for text in made)
    assert not set(made) & set(own) and len(set(made)) == len(made)


def test_recurring_words_stay_and_rare_names_do_not():
    made = " ".join(samples([*(f"GST {sum}.50" for sum in range(8)), "Mr Okonkwa"]))
    assert made.count("GST") > 100 and "Okonkwa" not in made


def test_names_in_other_scripts_are_not_repeated():
    own = ["Владислава 12", "Ярополк 7", "欧阳娜娜 3", "司马相如 41"]
    made = samples(own)
    assert not {text.split()[0] for text in made} & {text.split()[0] for text in own}
    assert any(re.fullmatch(r"[А-я]+ \d+", text) for text in made)


def test_texts_follow_the_labels_language():
    lines = "der König sprach nicht mehr, doch sie gingen nach Hause, über die alte Brücke, durch einen Wald"
    lines += (
        ", wo viele Vögel sangen, bis die Sonne wieder schien, und alle Kinder schliefen, unter den Bäumen"
    )
    made = " ".join(samples(lines.split(", ")))
    words = [word for word in made.lower().split() if len(word) > 4]
    assert np.mean([word in frequencies("de") for word in words]) > 0.8


def test_look_alikes_meet_digits_only_where_the_crops_show_that():
    assert not any(re.search(r"[OI]\d", text) for text in samples(["OIL482"]))
    assert any(re.search(r"[OI]\d", text) for text in samples(["OIO482"]))
    assert not any(text[-1] in "OI" for text in samples(["4.90 T"]))


def test_sums_stay_round_and_dates_true_as_often_as_not():
    made = samples([f"{sum}.00" for sum in (3, 17, 250, 8, 41)] + [f"{day}/03/2018" for day in (11, 12, 25)])
    sums, dates = ([text for text in made if mark in text] for mark in "./")
    assert np.mean([text.endswith(".00") for text in sums]) > 0.6
    assert np.mean([text.endswith("2018") for text in dates]) > 0.5
    assert len(set(sums)) > 50


def test_a_long_part_of_one_number_is_not_repeated():
    assert not any("558231" in text for text in samples(["03-558231"] * 5 + ["03-917402", "04-660185"]))
