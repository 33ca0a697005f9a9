- id: taintcrawl-files
  name: quoted figures are current
  description: Fails if a marked figure is stale or held, or its source cannot be checked.
  language: python
  entry: taintcrawl files
  # One file may declare a dataset that another shows, so the run takes folders, not the staged files.
  pass_filenames: false
  args: [.]
  files: '(?i)\.(md|markdown|mdown|mkd|qmd|rmd|html?|xhtml|wiki|wikitext|mediawiki)$|^taintcrawl\.lock$'
