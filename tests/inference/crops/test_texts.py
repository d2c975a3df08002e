import re

import numpy as np

from inference.crops.texts import TextShapes, tidied


def samples(texts, count=300):
    shapes, rng = TextShapes(texts), np.random.default_rng(0)
    return [shapes.random_text(rng) for _ in range(count)]


def test_codes_keep_their_shape_and_are_not_repeated():
    own = ["KXT-4821", "BRW-9034", "MZQ-1177"]
    made = samples(own)
    assert all(re.fullmatch(r"[A-Z]{3}-\d{4}", text) for text in made)
    assert not set(made) & set(own) and len(set(made)) == len(made)


def test_recurring_words_stay_and_rare_names_do_not():
    made = " ".join(samples(["Subtot 4.50", "Subtot 12.00", "Mr Okonkwa"]))
    assert made.count("Subtot") > 100 and "Okonkwa" not in made


def test_other_scripts_keep_whole_words():
    own = ["नमस्ते 12", "दुनिया 7"]
    assert {text.split()[0] for text in samples(own)} == {"नमस्ते", "दुनिया"}


def test_slips_of_reading_are_tidied():
    readings = ["AB 123"] * 30 + ["CD 4O5", "EF_678", "eGH 901"]
    assert tidied(readings)[30:] == ["CD 405", "EF 678"]
    assert tidied(["R0AD", "A0 1"]) == ["ROAD", "A0 1"]


def test_look_alikes_meet_digits_only_where_the_crops_show_that():
    assert not any(re.search(r"[OI]\d", text) for text in samples(["OIL482"]))
    assert any(re.search(r"[OI]\d", text) for text in samples(["OIO482"]))
    assert not any(text[-1] in "OI" for text in samples(["4.90 T"]))


def test_a_misread_word_is_spelt_as_other_readings_spell_it():
    assert tidied(["Amount", "Anount 5", "AMOUN", "Okonkwa"]) == ["Amount", "Amount 5", "AMOUNT", "Okonkwa"]


def test_sums_stay_round_and_dates_true_as_often_as_not():
    made = samples([f"{sum}.00" for sum in (3, 17, 250, 8, 41)] + [f"{day}/03/2018" for day in (11, 12, 25)])
    sums, dates = ([text for text in made if mark in text] for mark in "./")
    assert np.mean([text.endswith(".00") for text in sums]) > 0.6
    assert np.mean([text.endswith("2018") for text in dates]) > 0.6
    assert len(set(sums)) > 50


def test_a_long_part_of_one_number_is_not_repeated():
    assert not any("558231" in text for text in samples(["03-558231"] * 5 + ["03-917402", "04-660185"]))
