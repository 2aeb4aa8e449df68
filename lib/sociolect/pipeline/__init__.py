"""The list of stages, and what decides which of them run."""

from sociolect.pipeline.running import ingest, plan, refresh_report, run, stage_states

__all__ = ["ingest", "plan", "refresh_report", "run", "stage_states"]
