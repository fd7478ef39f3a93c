# For `./dev release-check`: Spark, and the Go and Java of the examples.
name: coppice-release
channels: [conda-forge]
dependencies:
  - python=3.12
  - pip
  - pybind11>=2.12
  - scikit-build-core
  - pyspark>=4
  - pandas<3
  - pytest
  - openjdk=25
  - go-nocgo
