"""Turn the generated Markdown into a site, through MkDocs."""
