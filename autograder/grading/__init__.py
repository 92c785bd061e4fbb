"""From a submission to a result: run the code, judge it, and add hints."""
