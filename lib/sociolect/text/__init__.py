"""Reading text: CSV files, cleaning, words, sentences and parts of speech. Once, for every stage."""
