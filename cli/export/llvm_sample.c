/* LLVM's text sample profile, for clang -fprofile-sample-use. */
#include "cli/export/export.h"
#include "cli/pgo/llvm/recording.h"
#include "cli/pgo/llvm/text.h"

bool export_llvm_sample(const struct export_request *request, GError **error)
{
    g_autoptr(Samples) samples = samples_from_recording(request->profile, false, error);

    if (samples)
        llvm_write_samples(samples, request->stream);
    return samples != NULL;
}
