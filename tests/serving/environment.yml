# The clients and the peer of the server's slow checks.
name: coppice-serving
channels: [conda-forge]
dependencies:
  - python=3.12
  - numpy
  - tritonclient
  - geventhttpclient
  - fastapi-core
  - uvicorn
  - uvloop
  - httptools
  - py-xgboost=*=cpu*
