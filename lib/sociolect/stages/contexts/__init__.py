"""One small gensim model for the study, and the sums of its vectors around the uses of each word."""
