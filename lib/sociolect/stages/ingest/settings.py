import codecs
from datetime import date
from typing import Literal

from pydantic import Field, field_validator

from sociolect.core.section import Names, Section

METHOD_VERSION = 1

FieldName = Literal["id", "community", "author", "created_at", "parent_id", "link_id", "body", "title"]


class IngestSettings(Section):
    communities: Names = Field((), description="Keep only these communities; if none, all")
    since: date | None = Field(None, description="Keep only comments from this day on (UTC)")
    until: date | None = Field(None, description="Keep only comments up to and including this day (UTC)")
    posts: bool = Field(False, description="Keep posts too, as their title and text")
    max_rejected_share: float = Field(
        0.01, ge=0, le=1, description="The share of bad lines that fails a file"
    )
    columns: dict[FieldName, str] = Field({}, description="The source's name for a field, if it is unusual")
    community: str | None = Field(None, description="The community of rows that name none")
    forum: str | None = Field(
        None, pattern=r"^[a-z0-9_.-]+$", description="A name that keeps a site's ids apart"
    )
    day_first: bool | None = Field(None, description="Whether 01/02/2024 is in February")
    encoding: str = Field("utf-8-sig", description="The encoding of CSV files")
    bots: Names = Field((), description="Accounts to mark as bots, beside the known ones")

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str) -> str:
        try:
            return codecs.lookup(encoding).name
        except LookupError as error:
            raise ValueError(error) from None
