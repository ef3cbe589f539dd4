"""Finding environments: plugins, their settings and their files."""
