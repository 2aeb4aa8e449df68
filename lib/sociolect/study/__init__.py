"""Settings, the manifest and the planner, and the commands that write: ingest, run, update and forget."""
