#pragma once

// All of Coppice. A file that only loads and runs graphs compiles faster with <coppice/session.h>.

#include "coppice/arrow.h"
#include "coppice/compose.h"
#include "coppice/error.h"
#include "coppice/families.h"
#include "coppice/fit.h"
#include "coppice/forest.h"
#include "coppice/graph.h"
#include "coppice/ops/array.h"
#include "coppice/ops/control.h"
#include "coppice/ops/graph.h"
#include "coppice/ops/lookup.h"
#include "coppice/ops/math.h"
#include "coppice/ops/parsing.h"
#include "coppice/ops/sparse.h"
#include "coppice/ops/strings.h"
#include "coppice/ops/transform.h"
#include "coppice/ops/trees.h"
#include "coppice/scope.h"
#include "coppice/session.h"
#include "coppice/train.h"
