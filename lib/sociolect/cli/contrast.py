"""`sociolect show A --against B`."""

from typing import TYPE_CHECKING

from sociolect.cli.output import print_json, print_line, print_table

if TYPE_CHECKING:
    from sociolect.read.results import Results


def print_contrast(results: "Results", one: str, other: str, as_json: bool) -> None:
    from sociolect.read.results.contrast import contrast

    found = contrast(results, one, other)
    if as_json:
        return print_json(found)
    one, other = found["communities"]
    print_line(f"{one} against {other}", "bold")
    if found["similarity"] is not None:
        print_line(f"Similarity in language, from -1 to 1: {found['similarity']:.2f}")
    if len(profiles := found["profiles"].dropna(axis=1, how="all")) and profiles.shape[1] > 1:
        figures = profiles.set_index("community").T.rename_axis("figure").reset_index()
        print_table(figures, "Profiles")
    for here, there in ((one, other), (other, one)):
        if len(words := found["words"][here]):
            headings = {"users": f"users in {here}", "other_users": f"in {there}"}
            print_table(words.rename(columns=headings), f"Words of {here}")
        else:
            print_line(f"\nNo word is clearly commoner in {here} than in {there}.")
    if len(senses := found["senses"]):
        headings = {"example": f"in {one}", "example_other": f"in {other}"}
        print_table(senses[["word", *headings]].rename(columns=headings), "The same word, another sense")
    lists = {f"Own senses of {name} only": words for name, words in found["own_senses"].items()}
    lists |= {f"Jargon of {name} only": terms for name, terms in found["jargon"].items()}
    for title, terms in (lists | {"Jargon of both": found["shared_jargon"]}).items():
        if terms:
            print_line(f"\n{title}", "bold")
            print_line(", ".join(terms))
