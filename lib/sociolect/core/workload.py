"""How much there is to do, as a stage needs to know it to estimate its time."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    comments: int  # in the whole period
    community_comments: tuple[int, ...]  # of each community that would be chosen
    community_samples: tuple[int, ...]  # the same, cut to the sample size
    words_per_comment: float
    cores: int

    @property
    def sampled(self) -> int:
        return sum(self.community_samples)


@dataclass(frozen=True)
class Estimate:
    work: str  # such as "1,200,000 pieces to encode"
    seconds: float
