"""From a table of people's ratings to findings, and how many people a study needs."""
