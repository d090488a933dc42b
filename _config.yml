title: hookfit
author: the hookfit authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", src, tests, benchmarks, studies, data, dist]

execute:
  execute_notebooks: "off" # book/_ext/chapters.py runs them, through papermill
  stderr_output: warn # and any warning fails the build

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

bibtex_bibfiles: [book/references.bib]

sphinx:
  recursive_update: true
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon]
  local_extensions:
    chapters: book/_ext
    downloads: book/_ext
  config:
    # Passed to each chapter that has the parameter. {full: true} runs 4 x 10,000 iterations.
    chapter_parameters: {}
    mathjax_path: mathjax.js # copied from the environment, so that pages need no network
    html_theme_options:
      navbar_persistent: [] # or every page gets a second search box, above the first
    html_search_scorer: book/_ext/scorer.js
    html_show_search_summary: false # a page that is opened from disk cannot fetch the others
    myst_heading_anchors: 3
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    autodoc_member_order: bysource
    autodoc_typehints: none
    default_role: code
    napoleon_use_ivar: true
