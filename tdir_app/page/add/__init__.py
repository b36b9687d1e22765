"""The Add tab: photographs and catalogues come in, and are removed again."""
