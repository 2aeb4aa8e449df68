"""Find each community's own senses, by contrast or by clustering, under the study's inventory."""

from sociolect.core.job import Job
from sociolect.core.workload import Estimate, Workload
from sociolect.stages.contexts.tables import CONTEXT_TOTALS
from sociolect.stages.senses import by_clustering, by_contrast
from sociolect.stages.senses.induction import drop_unfinished
from sociolect.stages.senses.inventory import Version, choose_version
from sociolect.stages.senses.settings import SenseSettings
from sociolect.stages.senses.tables import OWN_SENSES, SENSES
from sociolect.stages.senses.worker import check_gpus
from sociolect.text.terms import as_terms

_PIECES_A_WORD = 1.3
_PIECES_A_SECOND = 2400  # on one core, through ten layers of BERT-base in int8


def plan(workload: Workload, settings: SenseSettings) -> Estimate:
    everything = workload.sampled * workload.words_per_comment * _PIECES_A_WORD
    if settings.method == "contrast":
        leads = settings.leads * len(workload.community_samples)
        pieces = 1.5 * leads * by_contrast.uses_each(leads, settings) * by_contrast.pieces_each(settings)
        pieces = min(pieces, everything * 2)
        fixed, encoding, scanning = 15, pieces * settings.depth * 1.2, everything / 3e6
    else:
        # An example costs about 6 pieces, as words share their sentences.
        induction = min(everything, settings.induction_pieces or settings.max_words * settings.examples * 6)
        matching = min(everything * (20 if settings.masked else 1), settings.matching_pieces or float("inf"))
        fixed, encoding, scanning = 45, (pieces := induction + matching), everything / 5e5
    seconds = (encoding / _PIECES_A_SECOND + scanning) / workload.cores
    return Estimate(f"{pieces:,.0f} pieces to encode (timed as on CPUs)", fixed + seconds)


def run(job: Job, settings: SenseSettings) -> None:
    known = job.read_rows(SENSES, ["inventory", "word", "sense", "recipe"])
    drop_unfinished(job, known)
    number, recipe = choose_version(dict(zip(known.inventory, known.recipe, strict=True)), settings, job.seed)
    version = Version(number, recipe, known[known.inventory == number])
    job.run.model_revision = f"{recipe.source.name}@{recipe.source.revision}"
    job.count("inventory", number)
    if version.senses.empty:
        job.count("new_inventory", number)
    check_gpus(job)
    (by_contrast if settings.method == "contrast" else by_clustering).run(job, settings, version)

    job.count("own_senses", len(job.read_rows(OWN_SENSES, ["word"], significant=True)))
    _note_unused(job, as_terms(job.settings["watch"]))
    if len(job.communities or ()) < 2:
        job.note("No sense scores: one community has no background. Add more.")


def _note_unused(job: Job, watched: list[str]) -> None:
    used = job.read_rows(CONTEXT_TOTALS, ["word"], word=watched).word if watched else ()
    unused = sorted(set(watched).difference(used))
    if numbers := [term for term in unused if any(map(str.isdigit, term.split()))]:
        job.note(f"Numbers are masked in the sample, so these cannot be watched: {', '.join(numbers)}.")
    if words := [term for term in unused if term not in numbers]:
        job.note(f"Watched, but used by nobody in the sample: {', '.join(words)}.")
