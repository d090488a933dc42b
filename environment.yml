# The programs. The libraries are in pyproject.toml, and pip installs them.
name: hookfit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.15.*
  - pip
  - cmdstan >=2.39,<3
  - mathjax >=3.2,<4
  - nodejs 26.* # for the linter of the report's script
  - actionlint >=1.7.12
  - pip:
      - --editable .[stan,dask,structures,test,lint]
