"""One ranked glossary for each community: its own words, senses and phrases."""
