# The report is one page that needs no other file, so it has a theme of its own.
title: Screening report
only_build_toc_files: true
sphinx:
  extra_extensions: [hookfit.notebooks.pages]
  config:
    nb_remove_code_source: true
    html_theme: theme
    html_theme_path: ["."]
    html_theme_options: {}
    html_use_index: false
    html_permalinks: false
    html_copy_source: false
