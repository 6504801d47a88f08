"""Where in an answer the list is."""

import pytest

MARKERS = {
    "full stops": "1. Heat\n2. Fargo",
    "parentheses": "1) Heat\n2) Fargo",
    "brackets": "[1] Heat\n[2] Fargo",
    "hashes": "#1 Heat\n#2 Fargo",
    "bare numbers": "1 Heat\n2 Fargo",
    "no space": "1.Heat\n2.Fargo",
    "bold numbers": "**1.** Heat\n**2. Fargo**",
    "escaped": "1\\. Heat\n2\\. Fargo",
    "keycaps": "1️⃣ Heat\n2️⃣ Fargo",
    "letters": "a) Heat\nb) Fargo",
    "countdown": "10. Heat\n 9. Fargo",
    "always one": "1. Heat\n1. Fargo",
    "title on the next line": "1.\nHeat\n2.\nFargo",
    "one line": "Here you are: 1. Heat 2. Fargo",
    "dashes": "- Heat\n- Fargo",
    "stars": "* Heat\n* Fargo",
    "dots": "• Heat\n• Fargo",
    "emoji": "Here you go!\n🎬 Heat (1995) - tense and long\n🍿 Fargo (1996) - cold and short",
    "quoted": "> - Heat\n> - Fargo",
    "labels": "Movie 1: Heat\nMovie 2: Fargo",
    "html": "<ol><li>Heat</li><li>Fargo</li></ol>",
    "windows line ends": "1. Heat\r\n\r\n2. Fargo\r\n",
    "code fence": "```\n1. Heat\n2. Fargo\n```",
    "bare lines": "Film Recommendations\n\nHeat\nFargo\n\nHappy watching! 🍿",
}
SURROUNDINGS = {
    "greeting and farewell": "Sure! Two for you:\n\n1. Heat\n2. Fargo\n\nBoth suit your taste.",
    "reasons below": "1. Heat\n   - Genre: Crime\n   - Al Pacino\n2. Fargo\n   - Very cold",
    "reasons not indented": "1. Heat\n- Why: it is tense\n2. Fargo\n- Why: it is cold",
    "reasons that name films": "1. Heat\n   - Similar to: Up (2009)\n2. Fargo\n   - Similar to: Up",
    "numbered headings": "## Picks\n### 1. Heat (1995)\n- **Genre:** Crime\n### 2. Fargo\nCold.",
    "title headings": "### Heat (1995)\nA long crime story.\n\n### Fargo (1996)\nA cold one.",
    "title headings with details": "# Picks\n## Heat\n- Genre: Crime\n## Fargo\n- Genre: Comedy",
    "bold titles with reasons": "**Heat (1995)**\n- Great shootout\n\n**Fargo (1996)**\n- Dry wit",
    "bold titles, prose": "**Heat** (1995)\nIt stars *Al Pacino*.\n\n**Fargo** (1996)\nIt snows.",
    "sections": "**Crime**\n- Heat\n\n**Comedy**\n- Fargo",
    "sections that restart": "## Crime\n1. Heat\n## Comedy\n1. Fargo",
    "numbered sections": "### 1. Crime\n- Heat (1995)\n### 2. Comedy\n- Fargo (1996)",
    "nested sections": "1. **Crime**\n   - *Heat* – tense\n2. **Comedy**\n   - *Fargo* – cold",
    "bulleted sections": "- Crime:\n  - Heat\n- Comedy:\n  - Fargo",
    "records": "Title: Heat\nYear: 1995\nWhy: tense\n\nTitle: Fargo\nYear: 1996\nWhy: cold",
    "bulleted records": "- **Title:** Heat\n- **Year:** 1995\n- **Title:** Fargo\n- **Year:** 1996",
    "closing questions": "1. Heat\n2. Fargo\n\nTo go on:\n1. Do you like horror?\n2. Old or new?",
    "closing offers": "- Heat\n- Fargo\n\nWould you like:\n- More Thrillers\n- TV Shows",
    "closing notes": "1. Heat\n2. Fargo\n\nIn short:\n1. They share a mood.\n2. Both are long.",
    "numbered steps": "- Heat\n- Fargo\n\nNext:\n1. Tell me what you think.\n2. Ask for more.",
    "history first": "Since you liked:\n- Alien\n- Up\n\nI recommend:\n- Heat\n- Fargo",
    "history in each heading": "Because you liked Up:\n- Heat\n\nBecause you liked Alien:\n- Fargo",
    "left out": "- Heat\n- Fargo\n\nI left these out, as they are horror:\n- Alien",
    "rule restated first": "I have excluded horror:\n- Heat\n\nAlso good:\n- Fargo",
    "gaps": "1. Heat\n2. Fargo\n3. N/A\n4. (No more titles fit your request.)\n5. ...",
    "table that compares": "1. Heat\n2. Fargo\n\n| Mood | Best pick |\n|--|--|\n| tense | Heat |",
    "turn marker": "1. Heat\n2. Fargo\n[|Human|] More, please.\n[|AI|] 1. Alien\n2. Up",
    "named speaker": "1. Heat\n2. Fargo\n\nMia:  Thanks! More?\n\n1. Alien\n2. Up",
    "list in a made-up turn": "What mood?\nUser: Tense.\nSystem: Good:\n1. Heat\n2. Fargo",
    "end token": "1. Heat\n2. Fargo<end_of_turn>",
    "answer tags": "<answer>\n1. Heat\n2. Fargo</answer>",
    "invisible characters": "\ufeff1.\u00a0He\u200bat\n2. Fargo",
}
PROSE = {
    "after a colon": "Given all that, you might enjoy: Heat, Fargo.",
    "with years": "I recommend Heat (1995) and Fargo (1996).",
    "years and no cue": "Heat (1995) is a fine choice, and so is Fargo (1996).",
    "semicolons": "Heat; Fargo",
    "quoted": 'You might enjoy "Heat," or perhaps "Fargo".',
    "bold": "You should watch **Heat**. Also **Fargo** is fun. Let me know if you want more!",
    "history named": 'Since you liked "Alien", I suggest "Heat" and "Fargo".',
    "history, then bullets": 'A good next one after "Up" by Pete could be:\n- "Heat"\n- "Fargo"',
    "eager": 'I can\'t wait for you to see "Heat" and "Fargo"!',
}
SHAPES = MARKERS | SURROUNDINGS | PROSE


@pytest.mark.parametrize("text", SHAPES.values(), ids=SHAPES)
def test_only_the_recommended_titles_are_read(gives_heat_and_fargo, text):
    assert gives_heat_and_fargo(text)


def test_the_catalog_keeps_commas_and_conjunctions_inside_titles(films):
    text = "You might enjoy: I, Robot, The Good, the Bad and the Ugly, Up and Pride and Prejudice."
    assert films.ids(text) == ["robot", "good-bad", "up", "pride"]


def test_a_line_of_titles_is_split_at_its_commas(read):
    assert read.titles("Heat, Fargo, Moon Tax") == ["Heat", "Fargo", "Moon Tax"]


def test_one_bare_title_is_an_answer(read):
    assert read.titles("I, Robot") == ["I, Robot"]


def test_numbers_that_open_bulleted_titles_are_no_ranks(films):
    assert films.ids("- 300 - a war story\n- 3:10 to Yuma\n- 1917") == ["300", "yuma", "1917"]


def test_a_longer_title_is_not_taken_for_the_one_it_contains(reads):
    read = reads([{"id": "h", "title": "Harbor"}, {"id": "hl", "title": "Harbor Lights"}])
    slots = read("Sure!\n1) **Harbor Lights** - cosy\n2) Moon Tax").slots
    assert [(slot.title, slot.id) for slot in slots] == [
        ("Harbor Lights", "hl"),
        ("Moon Tax", None),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "### Moon Tax\nA tense crime film.\n\n### Sun Duty\nA cold comedy about a theft.",
        "1. Moon Tax\n   - Like Heat (1995)\n2. Sun Duty\n   - For fans of Fargo (1996)",
    ],
)
def test_titles_outside_the_catalog_are_not_lost_to_the_layout(read, text):
    assert read.titles(text) == ["Moon Tax", "Sun Duty"]
