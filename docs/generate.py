"""Writes tables.md and settings.md from the declarations: `python docs/generate.py`."""

import json
from pathlib import Path

from sociolect.study.settings import Settings, load_settings
from sociolect.study.stages import all_tables

SETTINGS_INTRO = """# Settings

Settings come from the defaults, then a preset, then `--config FILE.toml`, then each
`--set section.key=value`. An unknown key is an error.
A list may be typed with commas (`--set corpus.communities=cats,dogs`), and `none`
clears a value. [conf/](../conf) has examples. `docs/generate.py` writes this page.

Four keys stand outside the sections: `study` (the preset's name, or `main`), `preset` (`quick` or
`paper`), `seed` (0) and `watch`, up to 1,000 words and phrases that
[always get senses](senses.md#watched-terms). The columns `quick` and `paper` below show what each
preset changes.
"""
TABLES_INTRO = """# Tables

All are plain Delta, and carry these comments themselves. Key columns are in bold. A table of results holds
all studies and periods, so filter on `study` and `period`, as the [example queries](queries.md) do.
`docs/generate.py` writes this page.
"""


def row(*cells):
    return "| " + " | ".join(cell.replace("|", "\\|").replace("<", "\\<") for cell in cells) + " |"


def tables_page():
    lines = [TABLES_INTRO]
    for table in all_tables():
        lines += [f"## {table.name}\n\n{table.comment}.\n", row("column", "type", "meaning"), "|---|---|---|"]
        for column in table.columns:
            name = f"**{column.name}**" if column.name in table.key else column.name
            lines.append(row(name, column.sql_type, column.comment))
        lines.append("")
    return "\n".join(lines)


def settings_page():
    default, *presets = (
        load_settings(preset=name).model_dump(mode="json") for name in (None, "quick", "paper")
    )
    lines = [SETTINGS_INTRO]
    for section in (name for name, values in default.items() if isinstance(values, dict)):
        lines += [
            f"## {section}\n",
            row("key", "default", "quick", "paper", "meaning"),
            "|---|---|---|---|---|",
        ]
        for key, field in Settings.model_fields[section].annotation.model_fields.items():
            usual, *changed = (
                json.dumps(v[section][key]).replace("null", "none") for v in (default, *presets)
            )
            lines.append(
                row(f"`{key}`", usual, *("" if v == usual else v for v in changed), field.description)
            )
        lines.append("")
    return "\n".join(lines)


PAGES = {"tables.md": tables_page, "settings.md": settings_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page())
