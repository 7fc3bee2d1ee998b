"""How fast and how well a language model generates text, beside llama.cpp."""
