"""Which artist draws a dataset."""

from inference.crops.artist import LikeArtist
from inference.words.options import SceneOptions
from inference.words.scenes import SceneArtist


def scene_artist(options: SceneOptions) -> SceneArtist | LikeArtist:
    return SceneArtist(options) if options.like is None else LikeArtist(options)
