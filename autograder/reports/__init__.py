"""One result, rendered: terminal, JSON, JUnit and HTML."""
