"""Understanding text: a model's answers, and what users want and say of themselves."""
