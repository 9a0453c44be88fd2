/* Reading other hosts' /proc and /sys, staged in a temporary directory. */
#include "unit.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "measure/host.h"
#include "measure/quota.h"

static char root[64];

static int make_root(__attribute__((unused)) void **state)
{
    snprintf(root, sizeof root, "/tmp/visbench-host-XXXXXX");
    return mkdtemp(root) == NULL;
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                        __attribute__((unused)) int type, __attribute__((unused)) struct FTW *place)
{
    return remove(path);
}

static int remove_root(__attribute__((unused)) void **state)
{
    return nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void stage(const char *name, const char *text)
{
    char path[256];

    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path + strlen(root), '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");

    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

UNIT_TEST(an_x86_host)
{
    struct host host;

    stage("proc/cpuinfo", "model\t\t: 106\nmodel name\t: Some CPU @ 2.90GHz\nmicrocode\t: 0xd0003e7\n"
                          "flags\t\t: fpu avx2\n\nmodel name\t: Another\n");
    stage("proc/meminfo", "MemTotal:        2048 kB\n");
    stage("proc/stat", "cpu  1 2 3\nprocs_running 4\n");
    stage("sys/devices/system/cpu/cpu7/cpufreq/scaling_governor", "powersave\n");
    stage("sys/kernel/mm/transparent_hugepage/enabled", "always madvise [never]\n");
    host_describe(&host, root, 7);
    assert_string_equal(host.cpu_model, "Some CPU @ 2.90GHz");
    assert_string_equal(host.microcode, "0xd0003e7");
    assert_string_equal(host.features, "fpu avx2");
    assert_string_equal(host.governor, "powersave");
    assert_string_equal(host.huge_pages, "never");
    assert_int_equal(host.memory_bytes, 2 << 20);
    assert_int_equal(host_other_runners(root), 3);
}

UNIT_TEST(arm_hosts_are_named_by_their_numbers)
{
    struct host host;

    stage("proc/cpuinfo", "Features\t: fp asimd sve\nCPU implementer\t: 0x41\nCPU part\t: 0xd40\n");
    host_describe(&host, root, 0);
    assert_string_equal(host.cpu_model, "Arm Neoverse V1");
    assert_string_equal(host.features, "fp asimd sve");
    stage("proc/cpuinfo", "CPU implementer\t: 0x61\nCPU part\t: 0x023\n");
    host_describe(&host, root, 0);
    assert_string_equal(host.cpu_model, "Arm implementer 0x61 part 0x023");
}

UNIT_TEST(a_host_that_tells_nothing)
{
    struct host host;

    host_describe(&host, root, 0);
    assert_string_equal(host.cpu_model, "");
    assert_string_equal(host.governor, "");
    assert_string_equal(host.huge_pages, "");
    assert_int_equal(host_other_runners(root), 0);
    assert_true(quota_memory_bytes(root) > 1 << 30);
    assert_true(quota_cpus(root) == 0);
}

UNIT_TEST(the_tightest_version_2_group_counts)
{
    stage("proc/meminfo", "MemAvailable:   900 kB\n");
    assert_int_equal(quota_memory_bytes(root), 900 * 1024);
    stage("proc/self/cgroup", "0::/outer/in ner\n");
    stage("sys/fs/cgroup/outer/in ner/memory.max", "max\n");
    stage("sys/fs/cgroup/outer/in ner/cpu.max", "max 100000\n");
    assert_true(quota_cpus(root) == 0);
    stage("sys/fs/cgroup/outer/memory.max", "500000\n");
    stage("sys/fs/cgroup/outer/memory.stat", "anon_thp 7\nanon 100000\nfile 300000\n");
    stage("sys/fs/cgroup/outer/cpu.max", "150000 100000\n");
    assert_int_equal(quota_memory_bytes(root), 400000);
    assert_true(quota_cpus(root) == 1.5);
    stage("sys/fs/cgroup/outer/in ner/memory.high", "200000\n");
    assert_int_equal(quota_memory_bytes(root), 200000);
}

UNIT_TEST(a_version_1_container_sees_its_group_at_the_top)
{
    stage("proc/self/cgroup", "5:cpuset:/\n4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n0::/\n");
    stage("sys/fs/cgroup/memory/memory.limit_in_bytes", "800000\n");
    stage("sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss_huge 2\ntotal_rss 50000\n");
    stage("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    stage("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(quota_memory_bytes(root), 750000);
    assert_true(quota_cpus(root) == 0);
    stage("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    assert_true(quota_cpus(root) == 0.5);
}

#define STAGED_TEST(name) cmocka_unit_test_setup_teardown(name, make_root, remove_root)

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGED_TEST(an_x86_host),
        STAGED_TEST(arm_hosts_are_named_by_their_numbers),
        STAGED_TEST(a_host_that_tells_nothing),
        STAGED_TEST(the_tightest_version_2_group_counts),
        STAGED_TEST(a_version_1_container_sees_its_group_at_the_top),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
