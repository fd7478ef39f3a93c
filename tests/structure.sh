#!/usr/bin/env bash
# Checks what no compiler does: the direction of includes, and that no two headers define one name.
set -euo pipefail
cd "$(dirname "$0")/.."
status=0

forbid() {
  local message=$1 pattern=$2
  if git grep -nE "$pattern" -- "${@:3}"; then
    echo "$message" >&2
    status=1
  fi
}
forbid "the runtime knows nothing above it" '#include "(ops|tools|bindings)/' runtime
forbid "ops know nothing above them" '#include "(tools|bindings)/' ops
forbid "only the tools may use protobuf" '#include <google/' runtime ops bindings/c
forbid "a public header includes only public headers" \
  '#include ("(runtime|ops|schema)/|<(Eigen|flatbuffers|fmt|hwy)/)' runtime/include ops/include
forbid "oneTBB stays behind runtime/parallel" '#include <(oneapi/)?tbb' \
  runtime ops tools bindings ':!runtime/parallel/parallel.cc' ':!runtime/include/coppice/arena.h'

# The linker would silently merge two classes, templates or inline functions of one name.
headers=('runtime/*.h' 'ops/*.h' 'tools/*.h' 'bindings/*.h' ':!ops/include/coppice/ops')
classes() {
  git grep -hE '^(struct|class|enum class) (COPPICE_API )?\w+( final)?( : | \{)' -- "${headers[@]}" |
    sed -E 's/^(struct|class|enum class) (COPPICE_API )?(\w+).*/\3/'
}
# A function is known by its name and its first parameter's type.
functions() {
  git grep -oP '^(?!using|static_assert|#|/)\w[^(=]* \K\w+\([^,)]*?(?= \w+[,)])' -- "${headers[@]}" |
    sort -u | cut -d: -f2-
}
twice=$({ classes && functions; } | sort | uniq -d)
if [[ -n $twice ]]; then
  echo "defined in more than one header: $twice" >&2
  status=1
fi
exit $status
