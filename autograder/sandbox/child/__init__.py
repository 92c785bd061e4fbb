"""All that runs beside student code, which can change any of it. The grader trusts none of it."""
