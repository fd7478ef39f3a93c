#include "tools/arrow/module.h"

#include "coppice/export.h"
#include "tools/arrow/parts.h"

extern "C" COPPICE_API const coppice::ArrowModule coppice_arrow_module_2 = {
    coppice::arrow_module::OpenInput, coppice::arrow_module::CreateOutput};
