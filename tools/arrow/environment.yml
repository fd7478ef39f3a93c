# Apache Arrow's libraries, for a system that has none. `./dev build` puts them in build/arrow.
name: coppice-arrow
channels: [conda-forge]
dependencies:
  - libparquet=25.*=*cpu*
