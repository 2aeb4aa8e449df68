"""Penn Treebank tags from TextBlob, whose tagger looks at a word's spelling alone."""

from functools import cache
from threading import Lock

_LOADING = Lock()


def tag(form: str, opens_sentence: bool = False) -> str:
    from textblob.en import parser

    lexicon = tag_lexicon()
    capitals_say_nothing = opens_sentence or form.isupper()
    if capitals_say_nothing and form.lower() in lexicon:
        return lexicon[form.lower()]
    if form.isupper() or (form not in lexicon and form != form.lower()):  # "GPA", "OkCupid"
        return "NNP"
    return parser.find_tags([form], lexicon=lexicon)[0][1]


@cache
def tag_lexicon() -> dict[str, str]:
    """Each known spelling's commonest tag."""
    from textblob.en import lexicon

    with _LOADING:  # it fills itself on first use, and a second thread could see it half full
        return {form: lexicon[form] for form in lexicon}
