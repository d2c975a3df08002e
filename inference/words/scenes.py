"""Dataset words: as a street shows them, and drawn again until their ink is seen."""

from collections.abc import Sequence

from config import InputError
from dataset_utils.lettering.geometry import tracking
from dataset_utils.lettering.street import framed, on_the_street
from dataset_utils.sources.texts import random_text
from inference.words.artist import WordArtist, word_rng
from inference.words.checks import ink_is_inside
from inference.words.word import Word

SCENE_TRIES = 24
SCENE_PLAINNESS = 0.7


class SceneArtist(WordArtist):
    random_text = staticmethod(random_text)

    def _scenes(self, texts: Sequence[str], seeds: Sequence[int], attempt: int) -> list[Word | None]:
        """None where the ink is not seen."""
        rngs = [word_rng(text, seed, attempt) for text, seed in zip(texts, seeds, strict=True)]
        styles = [self.styles.for_scene(text, rng) for text, rng in zip(texts, rngs, strict=True)]
        inks = self.setter.inks(texts, styles, list(map(tracking, rngs)), [seed + attempt for seed in seeds])
        placed = [framed(ink, rng) for ink, rng in zip(inks, rngs, strict=True)]
        painted = self.paint(texts, placed, styles, [SCENE_PLAINNESS * rng.random() for rng in rngs], rngs)
        words: list[Word | None] = []
        for word, one, rng in zip(painted, placed, rngs, strict=True):
            word = word.seen_as(on_the_street(word.picture, one, rng))
            words.append(word if ink_is_inside(one.word) and word.is_visible() else None)
        return words

    def draw_scenes(self, texts: Sequence[str], seeds: Sequence[int]) -> list[Word]:
        """Dataset pictures, each with its own style and geometry. Hard ones stay; invisible ones do not."""
        done: dict[int, Word] = {}
        for attempt in range(SCENE_TRIES):
            pending = [index for index in range(len(texts)) if index not in done]
            if not pending:
                return [done[index] for index in range(len(texts))]
            words = self._scenes([texts[i] for i in pending], [seeds[i] for i in pending], attempt)
            done |= {index: word for index, word in zip(pending, words, strict=True) if word}
        raise InputError(f"{texts[pending[0]]!r} does not stand out in this style")
