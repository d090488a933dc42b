# The tools that hookfit is measured against, kept apart from its own environment:
#   micromamba create -p PEERS -f benchmarks/environment.yml && export HOOKFIT_PEERS=PEERS
name: hookfit-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11,<3.13
  - pip
  - r-drc >=3.0,<4
  - pip:
      - curve-curator >=0.6,<0.7
