"""From what users and platforms say to rules over the catalog, without a language model."""
