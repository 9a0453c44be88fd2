#include "measure/host.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "base/compiler.h"
#include "common/quantile.h"
#include "measure/sysfile.h"

#define READ_INTO(field, directory, name, key) sysfile_text(directory, name, key, field, sizeof(field))
#define PRINT_INTO(field, ...) snprintf(field, sizeof(field), __VA_ARGS__)

/* An emulator makes /proc/self/exe name its guest, but leaves the thread's link naming itself. */
bool host_emulates_process(void)
{
    char process[PATH_MAX] = "", thread[PATH_MAX] = "";

    return readlink("/proc/self/exe", process, sizeof process - 1) > 0 &&
           readlink("/proc/thread-self/exe", thread, sizeof thread - 1) > 0 && strcmp(process, thread) != 0;
}

/* Arm CPUs give two numbers in place of a name. */
static void name_arm_cpu(struct host *host, const char *root)
{
    static const struct {
        unsigned long implementer, part;
        const char *name;
    } cores[] = {
        {0x41, 0xd03, "Arm Cortex-A53"},  {0x41, 0xd08, "Arm Cortex-A72"},  {0x41, 0xd0b, "Arm Cortex-A76"},
        {0x41, 0xd0c, "Arm Neoverse N1"}, {0x41, 0xd40, "Arm Neoverse V1"}, {0x41, 0xd49, "Arm Neoverse N2"},
        {0x41, 0xd4f, "Arm Neoverse V2"}, {0x41, 0xd84, "Arm Neoverse V3"}, {0x41, 0xd8e, "Arm Neoverse N3"},
        {0x46, 0x001, "Fujitsu A64FX"},   {0xc0, 0xac3, "AmpereOne"},       {0xc0, 0xac4, "AmpereOne A"},
    };
    char implementer[16], part[16];

    if (!READ_INTO(implementer, root, "proc/cpuinfo", "CPU implementer") ||
        !READ_INTO(part, root, "proc/cpuinfo", "CPU part"))
        return;
    PRINT_INTO(host->cpu_model, "Arm implementer %s part %s", implementer, part);
    for (size_t i = 0; i < COUNT_OF(cores); i++)
        if (cores[i].implementer == strtoul(implementer, NULL, 16) &&
            cores[i].part == strtoul(part, NULL, 16))
            PRINT_INTO(host->cpu_model, "%s", cores[i].name);
}

static void describe_cpu(struct host *host, const char *root)
{
    READ_INTO(host->cpu_model, root, "proc/cpuinfo", "model name");
    name_arm_cpu(host, root);
    READ_INTO(host->microcode, root, "proc/cpuinfo", "microcode");
    if (!READ_INTO(host->features, root, "proc/cpuinfo", "flags"))
        READ_INTO(host->features, root, "proc/cpuinfo", "Features");
}

#if defined(__x86_64__)
static void name_hypervisor(struct host *host, MAYBE_UNUSED const char *root)
{
    static const char *const names[][2] = {
        {"KVMKVMKVM", "kvm"},    {"Microsoft Hv", "hyper-v"},  {"VMwareVMware", "vmware"},
        {"XenVMMXenVMM", "xen"}, {"TCGTCGTCGTCG", "qemu-tcg"},
    };
    unsigned eax, ebx, ecx, edx, signature[4] = {0};

    __cpuid(1, eax, ebx, ecx, edx);
    PRINT_INTO(host->virtualisation, ecx >> 31 ? "hypervisor" : "none");
    if (ecx >> 31)
        __cpuid(0x40000000, eax, signature[0], signature[1], signature[2]);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp((const char *)signature, names[i][0]) == 0)
            PRINT_INTO(host->virtualisation, "%s", names[i][1]);
}
#else
/* Arm has no instruction that tells, so this goes by the firmware's vendor name. */
static void name_hypervisor(struct host *host, const char *root)
{
    static const char *const names[][2] = {
        {"Amazon EC2", "amazon"}, {"Google", "google"},       {"Microsoft Corporation", "hyper-v"},
        {"QEMU", "qemu"},         {"VMware, Inc.", "vmware"},
    };
    char vendor[64] = "", product[64] = "";

    READ_INTO(vendor, root, "sys/class/dmi/id/sys_vendor", "");
    READ_INTO(product, root, "sys/class/dmi/id/product_name", "");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(vendor, names[i][0]) == 0)
            PRINT_INTO(host->virtualisation, "%s", strstr(product, "metal") != NULL ? "none" : names[i][1]);
}
#endif

/* The file lists every mode, with the one in force between brackets. */
static void read_huge_page_mode(struct host *host, const char *root)
{
    char modes[128] = "";

    READ_INTO(modes, root, "sys/kernel/mm/transparent_hugepage/enabled", "");
    const char *mode = strchr(modes, '[');

    if (mode != NULL)
        PRINT_INTO(host->huge_pages, "%.*s", (int)strcspn(mode + 1, "]"), mode + 1);
}

void host_describe(struct host *host, const char *root, unsigned cpu)
{
    struct utsname system = {0};
    char governor_file[80];

    *host = (struct host){.page_bytes = (uint64_t)sysconf(_SC_PAGESIZE),
                          .memory_bytes = sysfile_number(root, "proc/meminfo", "MemTotal", 0)};
    uname(&system);
    PRINT_INTO(host->architecture, "%s", system.machine);
    PRINT_INTO(host->kernel, "%s", system.release);
    PRINT_INTO(governor_file, "sys/devices/system/cpu/cpu%u/cpufreq/scaling_governor", cpu);
    READ_INTO(host->governor, root, governor_file, "");
    read_huge_page_mode(host, root);
    name_hypervisor(host, root);
    host->emulated = host_emulates_process() || strcmp(host->virtualisation, "qemu-tcg") == 0;
    /* Under a user-mode emulator, the real /proc describes a CPU that the program is not running on. */
    if (root[0] == '\0' && host_emulates_process())
        PRINT_INTO(host->cpu_model, "emulated %s", system.machine);
    else
        describe_cpu(host, root);
}

/* The load average would not do: it still remembers the build that came just before the run. */
unsigned host_other_runners(const char *root)
{
    double runners[5];

    for (size_t i = 0; i < COUNT_OF(runners); i++) {
        usleep(1000);
        runners[i] = (double)max_u64(sysfile_number(root, "proc/stat", "procs_running", 0), 1) - 1;
    }
    return (unsigned)median_of(runners, COUNT_OF(runners));
}
