"""How a wrong value relates to the right one, where that is the same in every failing case."""
