#include "platform/memory.h"

#include "platform/sysfs.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>

/* Where each version of cgroups keeps a group's limit, its use, and the part of that which the kernel can drop. */
typedef struct {
    const char *controller, *mount, *limit, *usage, *active_cache, *inactive_cache;
} CgroupFiles;

static const CgroupFiles CGROUP_VERSIONS[] = {
    {"", "sys/fs/cgroup", "memory.max", "memory.current", "active_file ", "inactive_file "},
    {"memory", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file ",
     "total_inactive_file "},
};

/* The number after `key` at the start of a line. */
static size_t read_number(const char *folder, const char *name, const char *key, size_t otherwise)
{
    g_autofree char *text = sysfs_read(folder, name);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (GStrv line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, key))
            continue;
        char *start = *line + strlen(key), *end;
        size_t number = g_ascii_strtoull(start, &end, 10);
        return end == start ? otherwise : number;
    }
    return otherwise;
}

static size_t left_in_group(const char *folder, const CgroupFiles *files)
{
    size_t limit = read_number(folder, files->limit, "", SIZE_MAX);
    size_t used = read_number(folder, files->usage, "", 0);
    size_t cached = read_number(folder, "memory.stat", files->active_cache, 0) +
                    read_number(folder, "memory.stat", files->inactive_cache, 0);
    used -= MIN(used, cached);
    return limit - MIN(limit, used);
}

/* Every group from ours up to the mount counts. In a container, the mount may be the only one that is visible. */
static size_t left_in_groups(const char *root, char *group, const CgroupFiles *files)
{
    size_t least = SIZE_MAX;
    for (char *slash = group + strlen(group); slash; slash = strrchr(group, '/')) {
        *slash = '\0';
        g_autofree char *folder = g_build_filename(root, files->mount, group, NULL);
        size_t left = left_in_group(folder, files);
        least = MIN(least, left);
    }
    return least;
}

size_t memory_available_under(const char *root)
{
    size_t least = read_number(root, "proc/meminfo", "MemAvailable:", SIZE_MAX / 1024) * 1024;
    g_autofree char *memberships = sysfs_read(root, "proc/self/cgroup");
    g_auto(GStrv) lines = g_strsplit(memberships, "\n", -1);
    for (GStrv line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        for (size_t i = 0; i < G_N_ELEMENTS(CGROUP_VERSIONS); i++) {
            if (g_strv_length(fields) != 3 || strcmp(fields[1], CGROUP_VERSIONS[i].controller) != 0)
                continue;
            size_t left = left_in_groups(root, fields[2], &CGROUP_VERSIONS[i]);
            least = MIN(least, left);
        }
    }
    return least;
}

size_t memory_available_bytes(void)
{
    size_t least = memory_available_under("/");
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        least = MIN(least, limit.rlim_cur);
    if (getrlimit(RLIMIT_DATA, &limit) == 0)
        least = MIN(least, limit.rlim_cur);
    return least;
}
