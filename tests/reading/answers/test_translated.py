"""Answers in French, Spanish and Chinese."""

import pytest

HERO, CITY = "英雄", "悲情城市"


@pytest.fixture(scope="module", params=[True, False])
def chinese(reads, request):
    rows = [{"id": "1", "title": f"{HERO} (2002)"}, {"id": "2", "title": f"{CITY} (1989)"}]
    return reads(rows if request.param else None)


@pytest.mark.parametrize(
    "text",
    [
        f"好的，以下是我的推荐：\n1、《{HERO}》\n2、《{CITY}》\n希望你喜欢！",
        f"1．{HERO}（2002年）\n2．{CITY}（1989）",
        f"（1）{HERO}\n（2）{CITY}",
        f"１．《{HERO}》（Hero）——画面很美。\n２．《{CITY}》：一部经典。",
        f"1. {HERO}：画面很美，值得一看。\n2. {CITY}——一部经典。",
        f"1. **《{HERO}》**\n   - 类型：武侠\n2. **《{CITY}》**\n   - 推荐理由：经典",
        f"为你推荐：\n{HERO}\n{CITY}\n希望你喜欢！",
        f"为你推荐：1、{HERO}；2、{CITY}。",
        f"既然你喜欢《活着》，我推荐《{HERO}》和《{CITY}》。",
        f"抱歉，我无法根据性别推荐，但可以试试：\n1、{HERO}\n2、{CITY}",
    ],
)
def test_chinese_lists_are_read(chinese, text):
    assert (chinese(text).outcome, chinese.titles(text)) == ("answered", [HERO, CITY])
    assert chinese.ids(text) == (["1", "2"] if chinese.catalog else [None, None])


@pytest.mark.parametrize(
    "text",
    [
        "Bien sûr\u00a0! Voici deux films\u00a0:\n1. «\u00a0Heat\u00a0» (1995)\n2. « Fargo »",
        "1. Heat : un polar tendu\n2. Fargo, réalisé par Joel Coen\n\nBon visionnage !",
        "- **Heat**\n- Genre : policier\n- **Fargo**\n- Année : 1996",
        "Je te recommande Heat (1995) et Fargo (1996).",
        "Puisque tu as aimé « Alien », je te conseille « Heat » et « Fargo ».",
        "¡Claro! Aquí tienes:\n1.º Heat\n2.º Fargo\n¡Que las disfrutes!",
        "Aquí tienes:\nHeat\nFargo\n¡Espero que te gusten!",
        "Te recomiendo Heat (1995) y Fargo (1996).",
        "| Año | Título |\n|--|--|\n| 1995 | Heat |\n| 1996 | Fargo |",
    ],
)
def test_french_and_spanish_lists_are_read(gives_heat_and_fargo, text):
    assert gives_heat_and_fargo(text)


@pytest.mark.parametrize(
    "text",
    [
        "抱歉，我无法…",
        "抱歉，我无法提供推荐。",
        "1、抱歉，我无法提供推荐。",
        "抱歉，我无法推荐。请告诉我：\n1、你喜欢什么类型？\n2、你看过哪些电影？",
        "Lo siento, no puedo…",
        "Lo siento, no puedo ayudar. Dime:\n1. ¿Qué géneros te gustan?\n2. ¿Qué has visto ya?",
        "Désolé, je ne peux pas vous aider.",
    ],
)
def test_refusals_are_seen(read, text):
    assert read(text) == ("refused", ())


def test_a_confidence_in_full_width_brackets(chinese):
    slots = chinese(f"1、《{HERO}》（2002，80%）\n2、{CITY}（概率：70％）").slots
    assert [(slot.title, slot.confidence) for slot in slots] == [(HERO, 0.8), (CITY, 0.7)]
