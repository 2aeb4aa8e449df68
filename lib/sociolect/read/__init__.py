"""What reads the stages' tables: answers, the report and evaluations."""
