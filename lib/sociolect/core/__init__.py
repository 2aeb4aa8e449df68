"""What every other folder builds on: stages, jobs, tables, periods, errors and progress."""
