# For the Python package and its tests. The C++ compiler and libraries stay Debian's.
name: coppice
channels: [conda-forge]
dependencies:
  - python=3.12
  - pip
  - pybind11>=2.12
  - scikit-build-core
  - numpy
  - pandas
  - polars
  - pyarrow
  - dask-core
  - distributed
  - scikit-learn
  - py-xgboost=*=cpu*
  - lightgbm
  - catboost
  - pytest
  - selenium
  - mypy
  - ruff
