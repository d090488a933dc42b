format: jb-book
root: book/index
parts:
  - caption: The paper
    chapters:
      - file: book/paper/one-compound
      - file: book/paper/kernel
      - file: book/paper/nine-compounds
      - file: book/paper/alpha
      - file: book/paper/flat-data
      - file: book/paper/baselines
      - file: book/paper/replicates
      - file: book/paper/map
  - caption: Beyond the paper
    chapters:
      - file: book/beyond/real-hooks
      - file: book/beyond/intervals
      - file: book/beyond/learning
      - file: book/beyond/time-courses
      - file: book/beyond/sigmoid
      - file: book/beyond/kernels
      - file: book/beyond/information
      - file: book/beyond/real-ranking
      - file: book/beyond/retest
  - caption: Manual
    chapters:
      - file: book/manual/install
      - file: book/manual/tutorial
      - file: book/manual/command
      - file: book/manual/python
      - file: book/manual/input
      - file: book/manual/plates
      - file: book/manual/report
      - file: book/manual/second-reads
      - file: book/manual/time-courses
      - file: book/manual/results
      - file: book/manual/ranking
      - file: book/manual/comparisons
      - file: book/manual/large-screens
      - file: book/manual/weekly
      - file: book/manual/design
      - file: book/manual/troubleshooting
      - file: book/manual/glossary
  - caption: Reference
    chapters:
      - file: book/manual/screen-model
      - file: book/manual/paper-model
      - file: book/manual/other-models
      - file: book/manual/stored-results
      - file: book/manual/public-data
      - file: book/manual/notebooks
      - file: book/manual/performance
      - file: book/manual/api
  - caption: Appendix
    chapters:
      - file: book/appendix/network
      - file: book/appendix/references
