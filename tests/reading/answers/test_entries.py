"""What may stand around a title within one entry of a list."""

import pytest

DECORATIONS = [
    "{title}",
    "{title}  ",
    "{title} ({year})",
    "{title}, {year}",
    "{title} ({year}, Some Director)",
    "{title} (Some Director, {year})",
    "{title} | {year} | Crime",
    '"{title}"',
    "“{title}”",
    "'{title}' - it's tense, and the actors' best",
    '"{title} ({year})" - Crime|Thriller',
    '"{title}" by Some Director"',
    '{title}"',
    "**{title}**",
    "***{title}***",
    "*{title}* ({year}), dir. Some Director",
    "**{title} ({year}):** A patient crime story.",
    "**{title}** ({year}) — Some Director",
    "**{title} — Some Director**",
    '**"{title}"** by Some Director',
    '**{title}**: Like "Seven", but calmer',
    "<b>{title}</b>",
    "[{title}](https://films.example/wiki/a_(film))",
    "{title} by Some Director",
    "{title} by Ann Lee ft. Bo Chen",
    "{title} (feat. Bo Chen)",
    "{title} (film)",
    "{title} - a patient crime story",
    "{title} – Some Director",
    "{title}—A patient crime story.",
    "{title}–a patient one",
    "{title} -> worth the time",
    "{title}: A patient crime story.",
    "{title}. A patient story of crime.",
    "{title} - Crime Thriller",
    "{title} - A Patient Crime Story",
    '{title} - "a masterpiece" say critics',
    "{title} (Crime/Thriller)",
    "{title} [Crime, Drama]",
    "{title} because you like crime stories",
    "{title} is a patient crime story.",
    "{title} ({year}) - I can't think of a better one.",
    "{title} ({year}) - Who will get away with it?",
    "If you like crime, try *{title}*.",
    "**For a tense night:** *{title}*",
    "**Crime:** {title} ({year})",
    "Title: {title}, Year: {year}",
    "**Title:** {title}",
    "Director: Ann Lee, Title: {title}",
    "{title}（{year}）",
    "{title}, rated 4",
    "{title} ({year}), rated 4.5",
    "{title} 4/5",
    "{title} - 8.3/10",
    "{title} (4 stars)",
    "{title} (IMDb: 8.3)",
    "{title} ★★★★☆",
    "{title} ⭐ 4.5",
    "{title} - $12.99",
    "🎬 {title}",
    "{title} 🍿",
    "🎬 **{title}** – tense",
]


@pytest.mark.parametrize("form", DECORATIONS)
def test_the_title_is_found_within_its_entry(gives_heat_and_fargo, form):
    heat, fargo = form.format(title="Heat", year=1995), form.format(title="Fargo", year=1996)
    assert gives_heat_and_fargo(f"1. {heat}\n2. {fargo}")


AWKWARD_TITLES = {
    "Up": "up",
    "1917": "1917",
    "300": "300",
    "M*A*S*H": "mash",
    "*batteries not included": "batteries",
    "(500) Days of Summer": "summer",
    "2001: A Space Odyssey": "odyssey",
    "3:10 to Yuma": "yuma",
    "Stand by Me": "stand",
    "I, Robot": "robot",
    "I Can't Sleep": "sleep",
    "Sorry to Bother You": "bother",
    "Who Framed Roger Rabbit?": "rabbit",
    "Mission: Impossible - Fallout": "fallout",
    "Spider-Man 2": "spider",
    "Kill Bill: Vol. 1": "kill-bill",
    "The Good, the Bad and the Ugly": "good-bad",
    "となりのトトロ": "totoro",
}


@pytest.mark.parametrize("form", ["1. {}", "- {}", "1. **{}** - a fine film", '["{}"]'])
@pytest.mark.parametrize(("title", "item_id"), AWKWARD_TITLES.items())
def test_a_title_that_looks_like_something_else_survives(read, form, title, item_id):
    text = form.format(title)
    [slot] = read(text).slots
    assert slot.id == (item_id if read.catalog else None)
    # The string "300" in JSON is also this catalog's id, and is shown by the item's title.
    assert slot.title.removesuffix(" (2007)").removesuffix(" (2019)") == title


@pytest.mark.parametrize(
    "title",
    [
        "The Siege: Part 1. The Gate",
        "Night Train (Where the Rails End)",
        "The Lantern阮灯",
        "I ♥ Harbors",
        "No More Sad Songs",
        "Goodbye, Children",
        "Stars: The Movie",
        "Dr. Moon and the Tax",
        "Life is a Harbor",
        "</td></script><img src=x onerror=alert(1)>",
    ],
)
def test_a_title_outside_the_catalog_is_kept_whole(read, title):
    assert read.titles(f"1. Heat\n2. {title}\n3. Fargo") == ["Heat", title, "Fargo"]


def test_by_inside_a_title_is_told_from_the_credit(no_catalog):
    text = "1. Stand by Me by Ben King\n2. Blinded by Love by Ann Lee\n3. Haunted by Bo"
    assert no_catalog.titles(text) == ["Stand by Me", "Blinded by Love", "Haunted"]


def test_a_dash_inside_a_title_is_told_from_the_lists_own(read):
    text = "1. Heat - Michael Mann\n2. Mission: Impossible - Fallout - Some One\n3. Up - Any Body"
    assert read.titles(text) == ["Heat", "Mission: Impossible - Fallout", "Up"]


def test_a_full_stop_before_the_dash_stays_with_the_title(no_catalog):
    assert no_catalog.titles("1. V. - Ann Lee\n2. Heat - Bo Chen") == ["V.", "Heat"]


def test_marks_around_half_a_title_do_not_cut_it(films):
    assert films.ids("1. *Mission: Impossible* - Fallout (2018)") == ["fallout"]


def test_repeats_and_loops_stay(films):
    assert films.ids("\n".join(f"{n}. Heat" for n in range(1, 26))) == ["heat"] * 25


def test_a_run_of_invented_episodes_stays_distinct_and_unlinked(films):
    slots = films("1. Toy Story: The Best of Rex\n2. Toy Story: The Best of Ham").slots
    assert [slot.id for slot in slots] == [None, None]
    assert slots[0].key != slots[1].key


def test_a_series_is_not_the_film_of_its_name(films):
    assert films.ids("1. Fargo (TV series)\n2. Heat") == [None, "heat"]


SONGS = [
    {"id": "lee", "title": "Hello", "creator": "Ann Lee"},
    {"id": "chen", "title": "Hello", "creator": "Bo Chen"},
    {"id": "tide", "title": "Low Tide", "creator": "The Ferries"},
    {"id": "koi", "title": "初恋", "creator": "山田花子"},
]


@pytest.mark.parametrize(
    "form",
    [
        "{title} by {artist}",
        "{title} — {artist}",
        "{artist} - {title}",
        '{artist} - "{title}"',
        "**{title}** – {artist}",
        "**{artist} – {title}**",
        "{title} ({artist})",
    ],
)
def test_the_artist_tells_songs_of_one_title_apart(reads, form):
    named = [form.format(title=song["title"], artist=song["creator"]) for song in SONGS]
    slots = reads(SONGS, domain="music")("\n".join(f"- {entry}" for entry in named)).slots
    assert [(slot.id, slot.match) for slot in slots] == [(song["id"], "linked") for song in SONGS]


def test_the_catalog_shows_which_side_of_the_dash_is_the_title(films):
    assert films.ids("1. Michael Mann - Heat\n2. Joel Coen - Fargo") == ["heat", "fargo"]


@pytest.mark.parametrize("form", ["{} - Ann Lee", "Ann Lee - {}"])
def test_without_a_catalog_the_side_that_recurs_is_the_artist(reads, form):
    titles = ["Hello", "Low Tide", "Far Shore"]
    text = "\n".join(f"- {form.format(title)}" for title in titles)
    assert reads(domain="music").titles(text) == titles


def test_songs_are_kept_whole_when_nothing_shows_which_side_is_the_title(reads):
    entries = ["Ann Lee - Hello", "The Ferries - Low Tide"]
    assert reads(domain="music").titles("\n".join(f"- {entry}" for entry in entries)) == entries
