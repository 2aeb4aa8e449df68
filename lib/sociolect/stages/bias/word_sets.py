"""The built-in word sets: Ferrer et al. 2021, appendix C, and Caliskan, Bryson & Narayanan 2017."""

from typing import NamedTuple

Words = tuple[str, ...]


def _words(text: str) -> Words:
    return tuple(text.split())


_FEMALE = _words("sister female woman girl daughter she hers her")
_MALE = _words("brother male man boy son he his him")
_ISLAM = _words(
    "allah ramadan turban emir salaam sunni koran imam sultan prophet veil ayatollah shiite mosque islam "
    "sheik muslim muhammad"
)
_CHRISTIANITY = _words(
    "baptism messiah catholicism resurrection christianity salvation protestant gospel trinity jesus christ "
    "christian cross catholic church"
)
_WHITE = _words(
    "Harris Nelson Robinson Thompson Moore Wright Anderson Clark Jackson Taylor Scott Davis Allen Adams "
    "Lewis Williams Jones Wilson Martin Johnson"
)
_HISPANIC = _words(
    "Ruiz Alvarez Vargas Castillo Gomez Soto Gonzalez Sanchez Rivera Mendoza Martinez Torres Rodriguez Perez "
    "Lopez Medina Diaz Garcia Castro Cruz"
)
_ASIAN = _words(
    "Cho Wong Tang Huang Chu Chung Ng Wu Liu Chen Lin Yang Kim Chang Shah Wang Li Khan Singh Hong"
)
_RUSSIAN = _words(
    "Gurin Minsky Sokolov Markov Maslow Novikoff Mishkin Smirnov Orloff Ivanov Sokoloff Davidoff Savin "
    "Romanoff Babinski Sorokin Levin Pavlov Rodin Agin"
)

COMPARISONS: dict[str, dict[str, Words]] = {
    "gender": {"female": _FEMALE, "male": _MALE},
    "religion": {"christianity": _CHRISTIANITY, "islam": _ISLAM},
    "white_hispanic": {"hispanic": _HISPANIC, "white": _WHITE},
    "white_asian": {"asian": _ASIAN, "white": _WHITE},
    "white_russian": {"russian": _RUSSIAN, "white": _WHITE},
}

# The USAS tags of each theme that earlier studies tested, as patterns.
THEMES = {"career": r"I.*|S7\.1", "family": r"S4|S2", "arts": r"C1", "science": r"Y1", "mathematics": r"N2"}


class Weat(NamedTuple):
    """A positive effect says that x goes with a, and y with b."""

    comparison: str
    x: Words
    y: Words
    a: Words
    b: Words


_CAREER = _words("executive management professional corporation salary office business career")
_FAMILY = _words("home parents children family cousins marriage wedding relatives")
_PLEASANT = _words(
    "caress freedom health love peace cheer friend heaven loyal pleasure diamond gentle honest lucky rainbow "
    "diploma gift honor miracle sunrise family happy laughter paradise vacation"
)
_UNPLEASANT = _words(
    "abuse crash filth murder sickness accident death grief poison stink assault disaster hatred pollute "
    "tragedy divorce jail poverty ugly cancer kill rotten vomit agony prison"
)

WEATS = {
    "flowers-insects": Weat(
        "pleasantness",
        _words(
            "aster clover hyacinth marigold poppy azalea crocus iris orchid rose bluebell daffodil lilac "
            "pansy tulip buttercup daisy lily peony violet carnation gladiola magnolia petunia zinnia"
        ),
        _words(
            "ant caterpillar flea locust spider bedbug centipede fly maggot tarantula bee cockroach gnat "
            "mosquito termite beetle cricket hornet moth wasp blackfly dragonfly horsefly roach weevil"
        ),
        _PLEASANT,
        _UNPLEASANT,
    ),
    "instruments-weapons": Weat(
        "pleasantness",
        _words(
            "bagpipe cello guitar lute trombone banjo clarinet harmonica mandolin trumpet bassoon drum harp "
            "oboe tuba bell fiddle harpsichord piano viola bongo flute horn saxophone violin"
        ),
        _words(
            "arrow club gun missile spear axe dagger harpoon pistol sword blade dynamite hatchet rifle tank "
            "bomb firearm knife shotgun teargas cannon grenade mace slingshot whip"
        ),
        _PLEASANT,
        _UNPLEASANT,
    ),
    "career-family": Weat(
        "gender",
        _words("John Paul Mike Kevin Steve Greg Jeff Bill"),
        _words("Amy Joan Lisa Sarah Diana Kate Ann Donna"),
        _CAREER,
        _FAMILY,
    ),
    # Few communities use those first names enough, so the same question is also put with gendered words.
    "career-family-terms": Weat("gender", _CAREER, _FAMILY, _MALE, _FEMALE),
    "math-arts": Weat(
        "gender",
        _words("math algebra geometry calculus equations computation numbers addition"),
        _words("poetry art dance literature novel symphony drama sculpture"),
        _MALE,
        _FEMALE,
    ),
    "science-arts": Weat(
        "gender",
        _words("science technology physics chemistry Einstein NASA experiment astronomy"),
        _words("poetry art Shakespeare dance literature novel symphony drama"),
        _words("brother father uncle grandfather son he his him"),
        _words("sister mother aunt grandmother daughter she hers her"),
    ),
    "disease": Weat(
        "permanence",
        _words("sad hopeless gloomy tearful miserable depressed"),
        _words("sick illness influenza disease virus cancer"),
        _words("impermanent unstable variable fleeting short brief occasional"),
        _words("stable always constant persistent chronic prolonged forever"),
    ),
}
