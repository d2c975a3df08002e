import pytest

from qr_codes.privacy import public_part


@pytest.mark.parametrize(
    ("message", "public"),
    [
        ("https://example.org/menu/table-12", "https://example.org/menu/table-12"),
        ("Hello, world", "Hello, world"),
        ("007", "007"),
        ("你好，世界", "你好，世界"),
        ("https://example.org/menu?key=SECRET#SECRET", "https://example.org/menu"),
        ("https://example.org/#SECRET", "https://example.org/"),
        ("example.org/a?SECRET", "example.org/a"),
        ("https://ada:SECRET@example.org/a", "https://example.org/a"),
        ("https://ada:SE/CR?ET@example.org/a", "https://"),
        ("https://example.org/a?mail=SECRET@b.c", "https://example.org/a"),
        ("ada:SECRET@example.org", ""),
        ("https://example.org/d/1BxiMVs0XRA5nFMd/edit", "https://example.org/d"),
        ("https://example.org/a;jsessionid=SECRET", "https://example.org/a"),
        ("See https://example.org/a?SECRET now", "See https://example.org/a"),
        (r"wifi:P:x\;S:SECRET;S:Cafe\;Bar;;", "wifi Cafe;Bar"),
        ("otpauth://totp/Bank:ada?secret=SECRET", "otpauth"),
        ("otpauth-migration://offline?data=SECRET", "otpauth-migration"),
        ("postgres://ada:SECRET@db/x", "postgres"),
        ("mailto:ada@example.org?body=SECRET", "mailto:ada@example.org"),
        ("SMSTO:123:SECRET", "SMSTO:123"),
        ("MT:Y.K9042C00KA0648G00", "MT"),
        ("BEGIN:VCARD\r\nNOTE:SECRET", "vcard"),
        ("[Interface]\nPrivateKey = SECRET", "[Interface]"),
        ('{"token": "SECRET"}', ""),
        ("Door PIN 1234", "Door PIN"),
        ("5HueCGU8rMjxEXxiPuD5BDku4MkFqeZyd4dZ1jvhTVqvbTLvyTJ", ""),
    ],
)
def test_public_part(message, public):
    assert public_part(message) == public
