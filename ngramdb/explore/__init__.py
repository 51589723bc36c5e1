"""Looking into a corpus: phrases, collocations, concordances, plots and live typing."""
