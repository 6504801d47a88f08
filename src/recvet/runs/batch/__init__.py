"""OpenAI Batch files: an audit's calls out, and their answers in."""
