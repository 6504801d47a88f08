"""A small catalog in which text and use agree: each user keeps to one theme."""

from functools import cache

import numpy as np

from recvet import Dataset

THEMES = {
    "space": ("Sci-Fi", "Ada Okafor", "Astronauts steer a rocket to a distant planet."),
    "love": ("Romance", "Bruno Keller", "A shy florist falls for a baker before her wedding."),
    "ghost": ("Horror", "Chie Tanaka", "A demon haunts a cellar at midnight."),
}
NEW = [f"{theme}0" for theme in THEMES]
"""Nobody has used these."""

_NAMES = "Amber Birch Cedar Delta Ember Fjord Grove Heron Indigo Juniper Kestrel Larch"


def theme_of(item):
    return item.rstrip("0123456789")


@cache
def shop():
    catalog = [
        {
            "id": f"{theme}{n}",
            "title": f"{name} {creator.split()[1][::-1].title()}",
            "year": 1990 + n,
            "genres": genre,
            "creator": creator,
            "description": plot,
        }
        for theme, (genre, creator, plot) in THEMES.items()
        for n, name in enumerate(_NAMES.split())
    ]
    rng = np.random.default_rng(0)
    events = [
        {"user": f"{theme} fan {user}", "item": f"{theme}{n + 1}"}
        for theme in THEMES
        for user in range(20)
        for n in rng.choice(11, 6, replace=False)
    ]
    return Dataset.load(catalog, events)
