#include "platform/host_libc.h"

#include "base/process.h"

char *host_libc_version(void)
{
    char *version =
        process_output(&(ProcessRequest){.argv = (const char *[]){"getconf", "GNU_LIBC_VERSION", NULL}}, NULL);
    return version ? g_strstrip(version) : g_strdup("");
}

char *host_libc_folder(void)
{
    /* As ldd does, this has the loader list the shell's libraries and stop. */
    const ProcessRequest request = {.argv = (const char *[]){"/bin/sh", "-c", ":", NULL},
                                    .environment = (const char *[]){"LD_TRACE_LOADED_OBJECTS=1", NULL}};
    g_autofree char *libraries = process_output(&request, NULL);
    g_auto(GStrv) parts = g_regex_split_simple("=> (.*)/libc\\.so", libraries ? libraries : "", G_REGEX_RAW, 0);
    return g_strdup(g_strv_length(parts) > 1 ? parts[1] : "");
}
