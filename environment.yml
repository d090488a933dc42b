name: hookfit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.12,<3.14
  - pip >=24
  # Fitting
  - numpy >=2,<3
  - scipy >=1.13,<2
  - numba >=0.61,<1
  - cmdstan >=2.37,<3
  - cmdstanpy >=1.3,<3
  - arviz >=1.0,<2
  - loky >=3.5,<4
  - threadpoolctl >=3.5,<4
  - distributed >=2025.1,<2028
  # Tables, files and the command
  - pandas >=2.2,<4
  - python-calamine >=0.4,<1
  - xlsxwriter >=3.2,<4
  - pooch >=1.8,<2
  - filelock >=3.13,<4
  - platformdirs >=4,<5
  - typer >=0.15,<1
  - rich >=13,<16
  # Figures, notebooks and the book
  - matplotlib-base >=3.9,<4
  - seaborn >=0.13,<1
  - jupyter-book >=1.0.4,<2
  - mathjax >=3.2,<4
  - papermill >=2.6,<3
  - ipykernel >=6.29,<8
  - itables >=2.5,<3
  # Checks
  - pytest >=8,<10
  - pytest-xdist >=3.6,<4
  - hypothesis >=6.100,<7
  - openpyxl >=3.1,<4
  - psutil >=6,<8
  - ruff >=0.16,<0.17
  - mypy >=1.14,<3
  # hookfit itself, and the few packages that only PyPI has
  - pip:
      - --editable .[test]
