"""Fonts with the faults of real ones, built from the typeface that Pillow carries."""

import io
import string

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables.TupleVariation import TupleVariation
from PIL import ImageFont

PLAIN = TTFont(io.BytesIO(ImageFont.load_default(10).font_bytes))
LATIN = {character: character for character in string.ascii_letters + string.digits + " ()"}
SAME = (1, 0, 0, 1, 0, 0)


def name_of(character):
    return f"uni{ord(character):04X}"


def _glyph(shape, transform):
    glyphs, pen = PLAIN.getGlyphSet(), TTGlyphPen(None)
    source, recorded = glyphs[PLAIN.getBestCmap()[ord(shape)]], DecomposingRecordingPen(glyphs)
    source.draw(recorded)
    recorded.replay(TransformPen(Cu2QuPen(pen, 1), transform))
    return pen.glyph(), 0 if transform[4] else round(source.width * transform[0])


def built(shapes=LATIN, name="Odd", features=""):
    """`shapes` gives each character an ASCII character's outline, or that and a transform.

    The box for a missing glyph is a #. An outline that is moved sideways is a mark, and has no advance.
    """
    sources = {".notdef": "#"} | {name_of(character): shape for character, shape in shapes.items()}
    drawn = {
        key: _glyph(*((shape, SAME) if isinstance(shape, str) else shape)) for key, shape in sources.items()
    }
    builder = FontBuilder(PLAIN["head"].unitsPerEm)
    builder.setupGlyphOrder(list(drawn))
    builder.setupCharacterMap({ord(character): name_of(character) for character in shapes})
    builder.setupGlyf({key: glyph for key, (glyph, _) in drawn.items()})
    builder.setupHorizontalMetrics(
        {key: (width, getattr(glyph, "xMin", 0)) for key, (glyph, width) in drawn.items()}
    )
    builder.setupHorizontalHeader()
    builder.setupNameTable({"familyName": name, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    if features:
        builder.addOpenTypeFeatures(features)
    return builder


def saved(path, shapes=LATIN, features=""):
    path.parent.mkdir(exist_ok=True)
    built(shapes, path.stem, features).save(path)
    return path


def variable(path):
    """Its Black is twice as wide as its Thin."""
    builder = built(name="Vario")
    weights = {"Thin": 100, "Medium": 500, "Black": 900}
    instances = [{"stylename": style, "location": {"wght": weight}} for style, weight in weights.items()]
    builder.setupFvar([("wght", 100, 100, 900, "Weight")], instances)
    outlines, variations = builder.font["glyf"], {}
    for name in builder.font.getGlyphOrder():
        steps = [(x, 0) for x, _ in outlines[name].getCoordinates(outlines)[0]]
        steps += [(0, 0), (builder.font["hmtx"][name][0], 0), (0, 0), (0, 0)]
        variations[name] = [TupleVariation({"wght": (0, 1, 1)}, steps)]
    builder.setupGvar(variations)
    builder.save(path)
    return path
