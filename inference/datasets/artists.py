"""Which artist draws a dataset."""

from inference.words.options import SceneOptions
from inference.words.scenes import SceneArtist


def scene_artist(options: SceneOptions) -> SceneArtist:
    return SceneArtist(options)
