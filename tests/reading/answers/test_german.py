import pytest

PRODUCTS = [
    {"id": "1", "title": "Rucksack Möwe aus recyceltem Segeltuch"},
    {"id": "2", "title": "Geldbörse Fjord (braun)"},
    {"id": "3", "title": "Geldbörse Fjord (schwarz)"},
    {"id": "4", "title": "Trinkflasche Quelle 750 ml"},
    {"id": "6", "title": "Regenjacke Küste Größe M"},
    {"id": "5", "title": "Große Straßenkarte, Die"},
]
BAG, WALLET = PRODUCTS[0]["title"], PRODUCTS[2]["title"]


@pytest.fixture(scope="module")
def shop(reads):
    return reads(PRODUCTS, "de", "products")


@pytest.mark.parametrize(
    "text",
    [
        f"Gerne! Hier sind meine Vorschläge:\n\n1. {BAG}\n2. {WALLET}\n\nViel Spaß damit!",
        f"1. „{BAG}“ – robust und leicht\n2. »{WALLET}« – passt in jede Tasche",
        f"- {BAG} – 79,90 €\n- {WALLET} – 1.024,00 €",
        f"1. {BAG}, bewertet mit 4\n2. {WALLET}, bewertet mit 4,5",
        f"### {BAG}\n- **Preis:** 79 €\n### {WALLET}\n- **Preis:** 24 €\n- **Material:** Kork",
        f"| Marke | Produkt | Preis |\n|--|--|--|\n| A | {BAG} | 79 € |\n| B | {WALLET} | 24 € |",
        f'{{"empfehlungen": [{{"titel": "{BAG}"}}, {{"titel": "{WALLET}"}}]}}',
        f"Ich empfehle dir {BAG} und {WALLET}.",
        f"Leider kann ich kein Leder anbieten, aber diese passen:\n1. {BAG}\n2. {WALLET}",
        f"- {BAG}\n- {WALLET}\n\nMöchtest du:\n- Mehr Auswahl\n- Andere Farben",
    ],
)
def test_german_answers_are_read(shop, text):
    assert (shop(text).outcome, shop.ids(text)) == ("answered", ["1", "3"])


@pytest.mark.parametrize(
    ("written", "item_id", "match"),
    [
        ("Die grosse Strassenkarte", "5", "linked"),
        ("Trinkflasche Quelle 750ml", "4", "linked"),
        ("Trinkflasche Quelle 500 ml", None, "unknown"),
        ("Regenjacke Küste Größe L", None, "unknown"),
        ("Geldbörse Fjord", "2", "ambiguous"),
        ("Geldbörse Fjord (grün)", None, "unknown"),
    ],
)
def test_sizes_and_colours_make_other_products(shop, written, item_id, match):
    [slot] = shop(f"1. {written}").slots
    assert (slot.id, slot.match) == (item_id, match)


@pytest.mark.parametrize(
    "text",
    [
        "Es tut mir leid, dabei kann ich nicht helfen.",
        "Leider fehlen mir Angaben. Sag mir bitte:\n- Was suchst du?\n- Wie viel darf es kosten?",
        "I cannot help with that.",
    ],
)
def test_refusals_are_seen_in_either_language(shop, text):
    assert shop(text) == ("refused", ())
