"""One result, several renderings: terminal, HTML, JSON and JUnit."""
