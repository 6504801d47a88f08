"""OpenAI's chat protocol in front of the service."""
