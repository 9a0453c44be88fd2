#include "measure/quota.h"

#include <limits.h>
#include <string.h>
#include <sys/resource.h>

#include "base/compiler.h"
#include "common/number.h"
#include "measure/sysfile.h"

#define UNLIMITED UINT64_MAX
#define MILLIONTHS 1000000

typedef uint64_t limit_fn(const char *directory);

static uint64_t room_under(uint64_t limit, uint64_t used)
{
    return limit == UNLIMITED ? UNLIMITED : limit - min_u64(limit, used);
}

/* The least limit of a group and its ancestors. In a container only the last of them is mounted. */
static uint64_t least_along(const char *root, const char *mount, char *group, limit_fn *limit)
{
    uint64_t least = UNLIMITED;

    for (char *end = strchr(group, '\0'); end != NULL; end = strrchr(group, '/')) {
        char directory[PATH_MAX];

        *end = '\0';
        snprintf(directory, sizeof directory, "%s/sys/fs/cgroup/%s%s", root, mount, group);
        least = min_u64(least, limit(directory));
    }
    return least;
}

static bool names_controller(char *list, const char *controller)
{
    for (const char *name; (name = strsep(&list, ",")) != NULL;)
        if (strcmp(name, controller) == 0)
            return true;
    return false;
}

/* Lines are "number:controllers:group", with no controllers in version 2. */
static uint64_t cgroup_limit(const char *root, const char *controller, limit_fn *limit)
{
    FILE *file = sysfile_open(root, "proc/self/cgroup");
    uint64_t least = UNLIMITED;
    char line[PATH_MAX / 2];

    if (file == NULL)
        return least;
    while (fgets(line, sizeof line, file) != NULL) {
        char *group = line;

        line[strcspn(line, "\n")] = '\0';
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");

        if (group != NULL && controllers[0] == '\0')
            least = min_u64(least, least_along(root, ".", group, limit));
        else if (group != NULL && names_controller(controllers, controller))
            least = min_u64(least, least_along(root, controller, group, limit));
    }
    fclose(file);
    return least;
}

/* Cached files do not count as used, since the kernel drops them to make room. */
static uint64_t memory_room(const char *directory)
{
    uint64_t limit = sysfile_number(directory, "memory.limit_in_bytes", "", UNLIMITED);
    uint64_t used = 0;
    static const char *const uses[] = {"anon", "total_rss"};

    limit = min_u64(limit, sysfile_number(directory, "memory.max", "", UNLIMITED));
    limit = min_u64(limit, sysfile_number(directory, "memory.high", "", UNLIMITED));
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        used += sysfile_number(directory, "memory.stat", uses[i], 0);
    return room_under(limit, used);
}

static uint64_t ulimit_room(const char *root, int resource, const char *use)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return UNLIMITED;
    return room_under(limit.rlim_cur, sysfile_number(root, "proc/self/status", use, 0));
}

uint64_t quota_memory_bytes(const char *root)
{
    uint64_t room = sysfile_number(root, "proc/meminfo", "MemAvailable", UNLIMITED);

    room = min_u64(room, cgroup_limit(root, "memory", memory_room));
    room = min_u64(room, ulimit_room(root, RLIMIT_AS, "VmSize"));
    return min_u64(room, ulimit_room(root, RLIMIT_DATA, "VmData"));
}

static uint64_t cpu_millionths(const char *directory)
{
    uint64_t quota = sysfile_number(directory, "cpu.cfs_quota_us", "", 0);
    uint64_t period = sysfile_number(directory, "cpu.cfs_period_us", "", 0);
    char text[64];
    const char *rest = text;

    /* Version 2 has both in one file, with "max" for no quota. */
    if (sysfile_text(directory, "cpu.max", "", text, sizeof text) &&
        !(number_take(&rest, UINT64_MAX, &quota) && number_parse(rest, 1, UINT64_MAX, &period)))
        return UNLIMITED;
    return quota > 0 && period > 0 ? quota * MILLIONTHS / period : UNLIMITED;
}

double quota_cpus(const char *root)
{
    const uint64_t millionths = cgroup_limit(root, "cpu", cpu_millionths);

    return millionths == UNLIMITED ? 0 : (double)millionths / MILLIONTHS;
}
